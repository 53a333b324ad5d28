import type { Recognition } from '../../../data/answer';
import { InputError } from '../../../data/errors';
import { getMesh } from '../../../data/mesh';
import type { View } from '../../../data/view';
import type { Gpu } from '../../../gpu/gpu';
import type { DetectOptions, MethodIndex } from '../../method';
import { detectMeshes } from './detect';
import { MeshIndex } from './mesh-index';
import { mergeRecognitions, recognizeMeshes } from './recognize';

/** The index of a gallery that holds meshes. `createViewIndex` gives the index of some views, taken as taught ones. */
export function createIndexWithMeshes(
  gpu: Gpu,
  gallery: readonly View[],
  createViewIndex: (views: readonly View[]) => MethodIndex<'patches'>,
): MethodIndex<'patches'> {
  const { meshViews = [], taughtViews = [] } = Object.groupBy(gallery, ({ source }) =>
    getMesh(source) ? 'meshViews' : 'taughtViews',
  );
  const meshes = new MeshIndex(gpu, meshViews);
  const taught = createViewIndex(taughtViews);
  return {
    // The map, evaluations and explanations compare a mesh's surface as they would a scan of all sides.
    ...createViewIndex(gallery),
    async follow(source, predictions, job) {
      const { ofMeshes = [], ofViews = [] } = Object.groupBy(predictions, ({ view }) =>
        getMesh(view.source) ? 'ofMeshes' : 'ofViews',
      );
      const { followMeshes } = await import('./follow');
      const sightings = [
        ...(ofMeshes.length > 0
          ? await gpu.run((scope) => followMeshes(scope, source, meshes, ofMeshes), job.signal)
          : []),
        ...((ofViews.length > 0 && (await taught.follow?.(source, ofViews, job))) || []),
      ];
      return predictions.map((prediction) => sightings[[...ofMeshes, ...ofViews].indexOf(prediction)]);
    },
    async rank(queries, options) {
      const byViews = taughtViews.length > 0 ? await taught.rank(queries, options) : [];
      return Array.fromAsync(queries, async ({ source }, q): Promise<Recognition> => {
        options.onProgress?.({ stage: 'Matching', done: q, total: queries.length });
        const byMeshes = await gpu.run((scope) => recognizeMeshes(scope, source, meshes), options.signal);
        const merged = mergeRecognitions([byMeshes, ...byViews.slice(q, q + 1)]);
        return { ...merged, matches: merged.matches.slice(0, options.limit) };
      });
    },
    async detect(source, given) {
      const options = { ...given, objects: listSearchedObjects(meshViews, given) };
      const searchesViews = taughtViews.some(({ object }) => options.objects?.includes(object) ?? true);
      const scene = searchesViews && !options.instanceCounts ? await taught.detect?.(source, options) : undefined;
      options.onProgress?.({ stage: 'Detecting', done: 0, total: 1 });
      return gpu.run((scope) => detectMeshes(scope, source, meshes, options, scene), options.signal);
    },
    release() {
      meshes.release();
      taught.release?.();
    },
  };
}

function listSearchedObjects(meshViews: View[], { objects, instanceCounts }: DetectOptions): string[] | undefined {
  if (!instanceCounts) return objects;
  for (const [name, count] of Object.entries(instanceCounts)) {
    if (!meshViews.some(({ object }) => object === name))
      throw new InputError(`instanceCounts names "${name}", which is not a mesh of the gallery`);
    if (!Number.isInteger(count) || count < 0)
      throw new InputError(`instanceCounts of "${name}" must be an integer of 0 or more, not ${count}`);
  }
  return Object.keys(instanceCounts).filter((name) => instanceCounts[name] > 0);
}
