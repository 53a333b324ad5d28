import type { ColorFrame } from '../data/frame';
import type { Job } from '../data/job';
import { packByWeight } from '../data/lists';
import { requirePlaceFrame } from '../data/source';
import type { Capture } from '../data/view';
import { loadSources } from '../data/view-loader';
import { type Images, loadImages } from '../geometry/images';
import type { Gpu } from '../gpu/gpu';
import type { Scope } from '../gpu/scope';
import { type Codec, hasDescription } from './codec';

/** Four Kinect frames. At most four frames' descriptors of any kind fit one binding. */
const BATCH = { pixels: 1_300_000, frames: 4 };

export function getFrame({ source }: Capture): ColorFrame {
  return requirePlaceFrame(source);
}

/** Calls `describe` with the captures that lack a description of any of `codecs`, in batches of one image size. */
export async function describeInBatches(
  gpu: Gpu,
  captures: readonly Capture[],
  codecs: Pick<Codec<unknown>, 'keys'>[],
  job: Job,
  describe: (scope: Scope, images: Images, batch: Capture[]) => Promise<void>,
): Promise<void> {
  const undescribed = [...new Set(captures)].filter((capture) => codecs.some((c) => !hasDescription(capture, c)));
  await loadSources(undescribed);
  const bySize = Map.groupBy(undescribed, (capture) => `${getFrame(capture).width} ${getFrame(capture).height}`);
  const getWeight = (capture: Capture): number =>
    Math.max(getFrame(capture).depth.length / BATCH.pixels, 1 / BATCH.frames);

  let done = 0;
  for (const batch of [...bySize.values()].flatMap((group) => packByWeight(group, getWeight, 1))) {
    job.onProgress?.({ stage: 'Describing', done, total: undescribed.length });
    await gpu.run((scope) => describe(scope, loadImages(scope, batch.map(getFrame)), batch), job.signal);
    done += batch.length;
  }
}
