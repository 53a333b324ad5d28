import type { Cloud } from '../data/cloud';
import { InputError } from '../data/errors';
import type { Job } from '../data/job';
import { invertPose } from '../data/pose';
import type { Domain, View } from '../data/view';
import { getStem } from '../formats/datasets/names';
import { createTableShot, listGalleryShots, listQueryShots, listRoomShots } from '../simulation/demo';
import { computeCameraPose } from '../simulation/kinect';
import { getRoomViewpoint } from '../simulation/room';
import { type Shots, simulateViews } from '../simulation/views';
import type { Dataset, ExampleName, ScanHandle } from './api';
import type { EngineContext } from './context';

type Example<T> = Record<'gallery' | 'queries', T[]>;
type ExampleView = View & { scene?: boolean };

/** Left out of the demo's galleries, to show an unknown answer. */
const UNKNOWN_NAMES = ['pear', 'bedroom'];
const DEMO_QUERY_OBJECTS = ['polka dot mug', 'cherry cola can', 'honey flakes box', 'pear'];

export async function loadExample(
  context: EngineContext,
  name: ExampleName,
  domain: Domain,
  job: Job,
): Promise<Example<ScanHandle>> {
  const { gallery, queries } = await (name === 'samples'
    ? downloadSamples(job)
    : simulateExample(context, name, domain, job));
  job.signal?.throwIfAborted();
  const hold = (view: ExampleView): ScanHandle => context.scans.hold(view);
  return { gallery: gallery.map(hold), queries: queries.map(hold) };
}

export async function simulateSequence(context: EngineContext, domain: Domain): Promise<Dataset> {
  const renderers = (await import('../simulation/sequences')).simulateSequence(domain);
  const entries = renderers.map((_, index) => ({ name: `Frame ${index + 1}`, object: '', category: '' }));
  return {
    entries,
    problems: [],
    cameras: [],
    read: (given) =>
      context.call(given, async ({ start = 0, count = entries.length, signal }) => {
        const scans: ScanHandle[] = [];
        for (const [offset, render] of renderers.slice(start, start + count).entries()) {
          const [index, source] = [start + offset, await (await context.getGpu()).run(render, signal)];
          scans.push(context.scans.hold({ ...entries[index], domain, source, descriptions: {}, index }));
        }
        return { scans, problems: [], questions: [] };
      }),
    close: async () => undefined,
  };
}

async function simulateExample(
  context: EngineContext,
  name: string,
  domain: Domain,
  job: Job,
): Promise<Example<ExampleView>> {
  if (name !== 'demo' && name !== 'evaluation') throw new InputError(`There is no example "${name}"`);
  const gpu = await context.getGpu();
  const [gallery, ...queries] =
    name === 'demo' ? listDemoShots(domain, context.adapter.software) : listEvaluationShots(domain);
  const simulateGroup = async (shots: Shots): Promise<ExampleView[]> => {
    job.onProgress?.({ stage: 'Simulating a Kinect', done: 0, total: 1 });
    return (await simulateViews(gpu, shots, job.signal)).map((view, i) => {
      const shot = shots[i];
      // The demo's rooms are maps.
      const isMapped = name === 'demo' && shots === gallery && 'room' in shot;
      const pose = isMapped && { cameraPose: invertPose(computeCameraPose(getRoomViewpoint(shot))) };
      return { ...view, scene: 'models' in shot, ...pose };
    });
  };
  return { queries: (await Array.fromAsync(queries, simulateGroup)).flat(), gallery: await simulateGroup(gallery) };
}

/** The gallery's shots, then groups of queries. A software adapter gets a smaller gallery. */
function listDemoShots(domain: Domain, software: boolean): Shots[] {
  if (domain === 'places') {
    const rooms = listRoomShots(software ? [16, -16] : [36, 16, 0, -16, -36]);
    const queries = [...listRoomShots([7]), ...listRoomShots([-6], 0.3).slice(1, 2)];
    return [rooms.filter(({ room }) => !UNKNOWN_NAMES.includes(room.name)), queries];
  }
  const table = createTableShot(
    24,
    ['tea box', 0, 0],
    ['red apple', 0, 0, 0.07],
    ['lime soda can', -0.11, 0.03],
    ['corn flakes box', 0.13, -0.09],
    ['navy striped mug', -0.21, 0.1],
    ['pear', 0.16, 0.04],
  );
  return [
    listGalleryShots(software ? 1 : 6).filter(({ model }) => !UNKNOWN_NAMES.includes(model.object)),
    listQueryShots().filter(({ model }) => DEMO_QUERY_OBJECTS.includes(model.object)),
    [table],
  ];
}

function listEvaluationShots(domain: Domain): Shots[] {
  if (domain === 'objects') return [listGalleryShots(2), listQueryShots()];
  return [listRoomShots([18, -18]), [...listRoomShots([4]), ...listRoomShots([-30], 0.2)]];
}

/** The objects of the gallery scenes, and the query scenes whole. */
async function downloadSamples(job: Job): Promise<Example<ExampleView>> {
  const [{ downloadSample, SAMPLES }, { extractSegments: cutSample }] = await Promise.all([
    import('../formats/samples/samples'),
    import('../formats/samples/segments'),
  ]);
  const example: Example<ExampleView> = { gallery: [], queries: [] };
  for (const [done, sample] of SAMPLES.entries()) {
    job.onProgress?.({ stage: 'Downloading the samples', done, total: SAMPLES.length });
    const { scene, segments } = cutSample(sample, await downloadSample(sample, job));
    const name = getStem(sample.file);
    const createView = (source: Cloud, object: string): View => {
      return { domain: 'objects', name, object, category: object, source, descriptions: {} };
    };
    if (sample.role === 'query') example.queries.push({ ...createView(scene, name), scene: true });
    else example.gallery.push(...segments.map(({ cloud, object }) => createView(cloud, object)));
  }
  return example;
}
