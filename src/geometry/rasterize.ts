import rasterizeKernel from '#shaders/geometry/rasterize.wgsl';
import type { Lens } from '../data/frame';
import { computeOffsets } from '../data/lists';
import { countTriangles, type Mesh } from '../data/mesh';
import { composePoses, createTranslation, type Pose } from '../data/pose';
import type { Scope } from '../gpu/scope';

/** A mesh of few triangles has large ones, so up to 64 threads share each, until about 2¹⁶ threads are busy. */
const THREAD_BITS = { total: 16, perTriangle: 6 };

export interface MeshInstance {
  mesh: Pick<Mesh, 'positions' | 'indices' | 'origin'>;
  /** Takes the mesh's own coordinates into the camera's frame. */
  pose: Pose;
}

export interface Raster {
  /** For each pixel, the inverted bits of the nearest depth along z, or 0. */
  nearest: GPUBuffer;
  /** For each pixel, 0, or a triangle's index plus its instance's entry of `firstIds`. */
  triangleIds: GPUBuffer;
  firstIds: Uint32Array;
  /** For each pixel, the depth in metres, or 0. */
  readDepths(): Promise<Float32Array>;
}

/** Draws meshes through a pinhole camera. `lens.distortion` is ignored. */
export function rasterizeMeshes(
  scope: Scope,
  instances: MeshInstance[],
  { fx, fy, cx, cy, width, height }: Lens & { width: number; height: number },
): Raster {
  const pixelCount = width * height;
  const image = { nearest: scope.createBuffer(pixelCount), triangleIds: scope.createBuffer(pixelCount) };
  const firstIds = computeOffsets(instances.map(({ mesh }) => countTriangles(mesh))).map((offset) => offset + 1);
  const uploads = new Map<MeshInstance['mesh'], Record<'positions' | 'indices', GPUBuffer>>();
  const draws = instances.map(({ mesh, pose }) => {
    const triangleCount = countTriangles(mesh);
    const spareBits = THREAD_BITS.total - Math.ceil(Math.log2(triangleCount));
    return {
      ...uploads.getOrInsertComputed(mesh, () => ({
        positions: scope.upload(mesh.positions),
        indices: scope.upload(mesh.indices),
      })),
      instance: scope.upload(Float32Array.of(...composePoses(pose, createTranslation(mesh.origin)), fx, fy, cx, cy)),
      triangleCount,
      stripeBits: Math.max(0, Math.min(THREAD_BITS.perTriangle, spareBits)),
    };
  });
  for (const writesIds of [false, true]) {
    for (const [i, draw] of draws.entries()) {
      const threads = draw.triangleCount * 2 ** draw.stripeBits;
      const args = { ...image, ...draw, width, height, firstId: writesIds ? firstIds[i] : 0 };
      scope.dispatch(rasterizeKernel, args, { threads, cost: 200 + (30 * pixelCount) / threads });
    }
  }
  const readDepths = async (): Promise<Float32Array> =>
    new Float32Array((await scope.readWords(image.nearest, pixelCount)).map((bits) => bits && ~bits).buffer);
  return { ...image, firstIds, readDepths };
}
