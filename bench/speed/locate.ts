import { join } from 'node:path';
import type { ListedView } from '../../src/data/gallery';
import { computeQuantile, range } from '../../src/data/lists';
import type { FramePaths } from '../../src/formats/datasets/entry';
import type { GalleryStore } from '../../src/gallery/store';
import type { Frame, Gallery } from '../../src/index';
import { FRAME_COUNT_KEY } from '../../src/methods/landmarks/vocabulary';
import { createFileStore } from '../../src/node/gallery-store';
import { openEngine, readFrame } from '../../src/node/index';
import { readEntries, takeEveryNth } from '../data';
import { measureSeconds, type Timing, timeRepeatedly } from '../timing';
import type { Context } from './context';

const WARM_UP_ROUNDS = 2;
const REQUIRED_GPU_SECONDS = 0.033;

/** A warm `locate` of decoded frames in a real map, and in that map repeated to 1,000 frames, or with `full` 10,000. */
export async function timeLocate({ device, software, full, temporaryDirectory }: Context): Promise<Timing[]> {
  const engine = await openEngine({ device });
  const { gallery: frames = [], query = [] } = Object.groupBy(
    await readEntries('maps/kitchen', 'frames'),
    ({ split }) => split ?? 'gallery',
  );
  const queries = await Array.fromAsync(takeEveryNth(query, 4), ({ files }) => readFrame(files as FramePaths));
  const store = createFileStore(join(temporaryDirectory, 'map.gallery'), { create: true });
  const map = await engine.openGallery(store);
  await map.enroll(
    await Array.fromAsync(frames, async ({ files, object: place, cameraPose }) => {
      return { scan: await readFrame(files as FramePaths), place, cameraPose };
    }),
  );

  const timings: Timing[] = [];
  for (const count of [frames.length, 1000, ...(full ? [10_000] : [])]) {
    const gallery = count === frames.length ? map : await engine.openGallery(await repeatFrames(store, count));
    const job = `locate among ${count.toLocaleString('en')} frames`;
    const { first, peakBytes, bufferBytes } = await timeRepeatedly(() => gallery.locate(queries[0]));
    const { seconds, hostSeconds } = await measureWarmQueries(gallery, queries);
    const required = count === 1000 && !software ? { seconds: REQUIRED_GPU_SECONDS } : undefined;
    timings.push(
      { job, through: 'library', first, warm: seconds, peakBytes, bufferBytes, required },
      { job: `${job}: CPU time of the host thread`, through: 'library', warm: hostSeconds },
    );
    await gallery.close();
  }
  await engine.close();
  return timings;
}

/** The medians over `queries`. */
async function measureWarmQueries(
  gallery: Gallery,
  queries: Frame[],
): Promise<Record<'seconds' | 'hostSeconds', number>> {
  for (const _ of range(WARM_UP_ROUNDS)) for (const query of queries) await gallery.locate(query);
  const runs = await Array.fromAsync(queries, async (query) => {
    const before = process.threadCpuUsage();
    const seconds = await measureSeconds(() => gallery.locate(query));
    const { user, system } = process.threadCpuUsage(before);
    return [seconds, (user + system) / 1e6];
  });
  const [seconds, hostSeconds] = [0, 1].map((i) =>
    computeQuantile(
      runs.map((run) => run[i]),
      0.5,
    ),
  );
  return { seconds, hostSeconds };
}

/** A read-only gallery of `count` frames that repeats those of `store`, without the 2.7 MB on disk that each would take. */
async function repeatFrames(store: GalleryStore, count: number): Promise<GalleryStore> {
  const listing = await store.listViews();
  const getOriginal = (id: number): ListedView => listing.views[id % listing.views.length];
  const getIds = (ids: number[]): number[] => ids.map((id) => getOriginal(id).id);
  return {
    ...store,
    listViews: async () => ({ ...listing, views: range(count).map((id) => ({ ...getOriginal(id), id })) }),
    readSource: (id) => store.readSource(getOriginal(id).id),
    readDescriptions: (ids, keys) => store.readDescriptions(getIds(ids), keys),
    readLearned: async () => ({ ...(await store.readLearned()), [FRAME_COUNT_KEY]: Uint32Array.of(count) }),
    writeCache: async () => undefined,
  };
}
