import { MAX_POOL } from '#shaders/matching/patch.wgsl';
import { computeOffsets, sampleIndices } from '../../data/lists';
import { loadDescriptions } from '../../data/view-loader';
import { countPatches, PATCH_WIDTH, samplePatches } from '../../features/patches';
import type { Gpu, Resident } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { type Pool, uploadPools } from '../../matching/nearest-patches';
import { APPEARANCE_CODEC, getAppearance } from './describe';
import type { Model } from './model';

/** With more views, each would have too few patches in the pool to represent it. */
const MAX_POOLED_VIEWS = 256;

/** Patches of all views of an object, on the GPU. */
export interface ModelPool extends Pool {
  model: Model;
  /** For each patch, an index into the model's `views`. */
  viewIndices: Uint32Array;
}

/** Uploads each object's pool when a query first needs it. */
export class PoolCache {
  private readonly residents: Map<Model, Resident<ModelPool[]>>;

  /** The models of one of `groups` are uploaded together, and are then searched in one dispatch. */
  constructor(gpu: Gpu, groups: Model[][]) {
    this.residents = new Map(
      groups.flatMap((models) => {
        const resident = gpu.createResident((scope) => uploadModels(scope, models));
        return models.map((model) => [model, resident]);
      }),
    );
  }

  /** The pools of each list. Call it inside a run. */
  async load(lists: Model[][]): Promise<ModelPool[][]> {
    const needed = new Set(lists.flat().flatMap((model) => this.residents.get(model) ?? []));
    const loaded = await Promise.all(Array.from(needed, (resident) => resident.get()));
    const pools = new Map(loaded.flat().map((pool) => [pool.model, pool]));
    return lists.map((models) => models.map((model) => pools.get(model) as ModelPool));
  }

  release(): void {
    for (const resident of this.residents.values()) resident.free();
  }
}

async function uploadModels(scope: Scope, models: Model[]): Promise<ModelPool[]> {
  const samples = await Promise.all(models.map(sampleModel));
  const pools = uploadPools(
    scope,
    samples.map(({ patches }) => patches),
  );
  return pools.map((pool, m) => ({ ...pool, model: models[m], viewIndices: samples[m].viewIndices }));
}

async function sampleModel({ views }: Model): Promise<{ patches: Float32Array; viewIndices: Uint32Array }> {
  const pooled = sampleIndices(views.length, MAX_POOLED_VIEWS);
  await loadDescriptions(
    pooled.map((v) => views[v]),
    APPEARANCE_CODEC.keys,
  );
  const quota = Math.floor(MAX_POOL / pooled.length);
  const samples = pooled.map((v) => samplePatches(getAppearance(views[v]).patches, quota));
  const offsets = computeOffsets(samples.map(countPatches));
  const patches = new Float32Array(PATCH_WIDTH * offsets[pooled.length]);
  const viewIndices = new Uint32Array(offsets[pooled.length]);
  for (const [i, v] of pooled.entries()) {
    patches.set(samples[i], PATCH_WIDTH * offsets[i]);
    viewIndices.fill(v, offsets[i], offsets[i + 1]);
  }
  return { patches, viewIndices };
}
