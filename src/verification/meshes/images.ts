import measureNoiseKernel, { PROBE_COUNT } from '#shaders/meshes/search/measure_noise.wgsl';
import type { Scope } from '../../gpu/scope';
import type { RangeImage } from '../range-image';
import type { MeshImage } from './tasks';

/** Adds the sensor's noise to a range image, and what is known of the scan around it. */
export function createMeshImage(
  scope: Scope,
  image: RangeImage,
  surroundings: Pick<MeshImage, 'supports' | 'segmentAreas'> = { supports: [], segmentAreas: [] },
): MeshImage {
  const noiseScale = scope.createBuffer(1);
  const args = { ...image.args, keys: scope.createBuffer(PROBE_COUNT), measuredScale: noiseScale };
  scope.dispatch(measureNoiseKernel, args, { groups: 1, cost: 5000 });
  return { ...image, ...surroundings, noiseScale };
}
