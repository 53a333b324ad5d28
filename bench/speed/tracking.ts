import { writeFileSync } from 'node:fs';
import { type Frame, findValidPixels } from '../../src/data/frame';
import { computeQuantile, sum, viewAsBytes } from '../../src/data/lists';
import { openEngine } from '../../src/node/index';
import { listVideoShots } from '../../src/simulation/video';
import { timeColoredIcp } from '../peers';
import { measureSeconds, type Timing } from '../timing';
import { getStamp, renderShot, teachModels } from '../video';
import type { Context } from './context';

const FORMAT = { width: 640, height: 480, focal: 525 };
/** All five objects are in plain view for this many frames. The first is searched, and one more of them. */
const FRAME_COUNT = 16;

export async function timeTracking({ device, gpu, software, temporaryDirectory }: Context): Promise<Timing[]> {
  const engine = await openEngine({ device });
  const shots = listVideoShots(4).slice(0, FRAME_COUNT);
  const frames = await Array.fromAsync(shots, (shot) => renderShot(gpu, shot, FORMAT));
  const gallery = await teachModels(
    engine,
    gpu,
    shots[0].objects.map(({ model }) => model),
  );
  const trackVideo = async (): Promise<number[]> => {
    const tracker = await gallery.openTracker();
    return Array.fromAsync(shots, (shot, i) =>
      measureSeconds(async () => {
        const { objects } = await tracker.track(frames[i], { stamp: getStamp(shot) });
        if (objects.length !== shot.objects.length) throw new Error(`Frame ${i} has ${objects.length} tracks`);
      }),
    );
  };
  const [cold, warm] = [await trackVideo(), await trackVideo()];
  const { objects, labels } = await gallery.detect(frames[0], { detailed: true });
  await engine.close();

  // The peer's views are the objects as the first frame shows them.
  const views = objects.flatMap(({ object }, label) => {
    const depth = new Uint16Array(frames[0].depth.length);
    for (const [point, pixel] of findValidPixels(frames[0]).entries())
      if (labels?.[point] === label) depth[pixel] = frames[0].depth[pixel];
    return object ? { ...frames[0], depth } : [];
  });
  const writeImages = (prefix: string, images: Frame[]): object[] =>
    images.map(({ width, height, camera, colors, depth }, i) => {
      writeFileSync(`${temporaryDirectory}/${prefix}${i}.color`, colors as Uint8Array);
      writeFileSync(`${temporaryDirectory}/${prefix}${i}.depth`, viewAsBytes(depth));
      return { name: `${prefix}${i}`, width, height, camera };
    });
  const scene = { views: writeImages('view', views), frames: writeImages('frame', frames.slice(1)) };
  writeFileSync(`${temporaryDirectory}/scene.json`, JSON.stringify(scene));
  const common = { through: 'library', note: 'simulated' };
  return [
    {
      ...common,
      job: 'A tracked frame, five objects',
      first: cold[1],
      warm: computeQuantile(warm, 0.5),
      peer: "Open3D's coloured ICP",
      peerSeconds: timeColoredIcp(temporaryDirectory),
      required: software ? { speedup: 3 } : { seconds: 0.008 },
    },
    { ...common, job: 'A frame with a search', first: cold[0], warm: warm[0] },
    { ...common, job: 'The mean frame at 15 Hz, searches included', warm: sum(warm.slice(1)) / (FRAME_COUNT - 1) },
  ];
}
