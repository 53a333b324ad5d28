import type { Recognition } from '../../data/answer';
import type { LearnedData } from '../../data/gallery';
import type { Job } from '../../data/job';
import { getMesh } from '../../data/mesh';
import { type Capture, hasColor, type View } from '../../data/view';
import { convertToClouds } from '../../geometry/batch';
import type { Gpu } from '../../gpu/gpu';
import { precompileSearch } from '../../verification/search';
import type { PairExplanation, PairSide } from '../explanation';
import type { Method, MethodIndex } from '../method';
import { ensurePatches, hasPatches, packQueries } from './describe';
import { explainPatches } from './explain';
import { createGalleryIndex, type GalleryIndex, prefetchTemplates } from './gallery-index';
import { rankCaptures } from './rank-captures';
import { verifyQueries } from './recognize';

export const patches = {
  domain: 'objects',
  variants: [
    {
      name: 'patches',
      title: 'Patches',
      summary: 'Votes of small pieces of surface',
      viewDistanceTitle: 'shape, size and colour',
    },
  ],
  noDescriptorsReason: 'gives no descriptors. Its points lie over a centimetre apart',
  loadsViews: true,
  async describe(gpu, captures, job) {
    await ensurePatches(gpu, captures, job);
    for (const capture of captures.filter(isMesh)) await (await import('./meshes/describe')).ensureSurface(capture);
    return captures.map((capture) => isMesh(capture) || hasPatches(capture));
  },
  async createIndex(gpu, gallery, learned) {
    const createViewIndex = (views: readonly View[]) => createIndex(gpu, views, learned);
    if (!gallery.some(isMesh)) return createViewIndex(gallery);
    return (await import('./meshes/method-index')).createIndexWithMeshes(gpu, gallery, createViewIndex);
  },
} satisfies Method<'patches'>;

function isMesh({ source }: Capture): boolean {
  return getMesh(source) !== undefined;
}

function createIndex(gpu: Gpu, gallery: readonly View[], learned: LearnedData): MethodIndex<'patches'> {
  let index: GalleryIndex | undefined;
  const getIndex = async (job: Job): Promise<GalleryIndex> => {
    index ??= await createGalleryIndex(gpu, gallery, learned, job);
    return index;
  };
  return {
    async rank(queries, options) {
      const index = await getIndex(options);
      const answers = new Map<Capture, Recognition>();
      for (const batch of packQueries(queries)) {
        options.onProgress?.({ stage: 'Matching', done: answers.size, total: queries.length });
        const verified = await gpu.run(async (scope) => {
          const [ranked] = await Promise.all([
            rankCaptures(scope, batch, index.ranker, { useColor: hasColor(batch[0]) }),
            prefetchTemplates(scope, index),
            precompileSearch(scope, 'cutOut'),
          ]);
          return verifyQueries(scope, index, ranked);
        }, options.signal);
        for (const [q, answer] of verified.entries())
          answers.set(batch[q], { ...answer, matches: answer.matches.slice(0, options.limit) });
      }
      return queries.map((query) => answers.get(query) as Recognition);
    },
    async evaluate(queries, options, visit) {
      const { forEachPatchRow } = await import('./evaluate');
      await forEachPatchRow(gpu, gallery, queries, options, (...result) => visit('patches', ...result));
      return { usedColor: [...gallery, ...queries].every(hasColor) };
    },
    computeViewDistances: async (captures, job, visit) =>
      (await import('./view-distances')).computeViewDistances(gpu, gallery, captures, job, visit),
    async detect(source, job) {
      const { detectObjects, segmentObjects } = await import('./scenes/detect');
      const index = gallery.length > 0 ? await getIndex(job) : undefined;
      job.onProgress?.({ stage: 'Detecting', done: 0, total: 1 });
      return gpu.run(
        (scope) => (index ? detectObjects(scope, source, index, job.objects) : segmentObjects(scope, source)),
        job.signal,
      );
    },
    async follow(source, predictions, job) {
      const [index, { followObjects }] = await Promise.all([getIndex(job), import('./tracking/follow')]);
      return gpu.run((scope) => followObjects(scope, source, index, predictions), job.signal);
    },
    async explain(query, matches, job) {
      const createBareSide = async ({ source }: Capture): Promise<PairSide> => {
        const [cloud] = await gpu.run((scope) => convertToClouds(scope, [source]), job.signal);
        return { cloud, positions: new Float32Array() };
      };
      const pairs = await Array.fromAsync(matches, async ({ view, alignment }): Promise<PairExplanation> => {
        await ensurePatches(gpu, [query, view], job);
        if ([query, view].every(hasPatches)) return explainPatches(gpu, [query, view], job, alignment);
        return { query: await createBareSide(query), view: await createBareSide(view), correspondences: [], fit: null };
      });
      return { kind: 'pairs', query: pairs[0]?.query ?? (await createBareSide(query)), pairs };
    },
    async project(query, matches, scene, job) {
      const { projectViews } = await import('./project-views');
      return gpu.run((scope) => projectViews(scope, query, matches, scene), job.signal);
    },
    release: () => index?.ranker.release(),
  };
}
