import { packByCount } from '../../../data/lists';
import type { View } from '../../../data/view';
import type { Gpu, Resident } from '../../../gpu/gpu';
import type { Scope } from '../../../gpu/scope';
import { allocateModels, buildModels, type MeshModel } from '../../../verification/meshes/models';
import { ensureSurface } from './describe';

/** A model takes 3 MB, and WebGPU's default limit for a binding is 128 MiB. */
const MODELS_PER_BUFFER = 32;
const MODELS_PER_BUILD = 16;

/** The model of a gallery's mesh. */
export interface GalleryModel extends MeshModel {
  view: View;
}

/** A gallery's meshes. Each gets its model on the GPU when it is first looked for. */
export class MeshIndex {
  private readonly packs: {
    views: View[];
    resident: Resident<{ models: GPUBuffer; built: Map<View, GalleryModel> }>;
  }[];

  constructor(
    gpu: Gpu,
    readonly views: readonly View[],
  ) {
    this.packs = packByCount(views, MODELS_PER_BUFFER).map((views) => ({
      views,
      resident: gpu.createResident((scope) => ({ models: allocateModels(scope, views.length), built: new Map() })),
    }));
  }

  /** The models of the views that satisfy `predicate`, in groups that share a buffer. */
  async getModels(scope: Scope, predicate: (view: View) => boolean = () => true): Promise<GalleryModel[][]> {
    const groups: GalleryModel[][] = [];
    for (const { views, resident } of this.packs.filter(({ views }) => views.some(predicate))) {
      const { models, built } = await resident.get();
      const missing = views.filter((view) => predicate(view) && !built.has(view));
      for (const batch of packByCount(missing, MODELS_PER_BUILD)) {
        const surfaces = await Array.fromAsync(batch, ensureSurface);
        const indices = batch.map((view) => views.indexOf(view));
        const results = await scope.runNested((inner) => buildModels(inner, surfaces, models, indices));
        for (const [i, view] of batch.entries()) built.set(view, { ...results[i], view });
      }
      groups.push(views.filter(predicate).map((view) => built.get(view) as GalleryModel));
    }
    return groups;
  }

  release(): void {
    for (const { resident } of this.packs) resident.free();
  }
}
