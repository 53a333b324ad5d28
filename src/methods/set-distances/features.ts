import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_KEYPOINTS } from '../../data/limits';
import { countPoints, type Source } from '../../data/source';
import { DESCRIPTORS, type DescriptorName } from '../../features/descriptors';
import { readVectors } from '../../geometry/batch';
import type { Gpu } from '../../gpu/gpu';
import { readRows } from '../../matching/sets';
import type { Settings } from '../settings';
import { analyseSurface } from './surface';

/** Every stage's output for one cloud, with NaN rows where there is no value. */
export interface Features {
  /** x, y, z for each point. */
  normals: Float32Array;
  /** Indices into the points. */
  keypoints: Uint32Array;
  /** x, y, z for each keypoint, relative to the cloud's origin. */
  centres: Float32Array;
  descriptors: Float32Array;
}

export interface FeatureOptions {
  descriptor: DescriptorName;
  settings: Settings;
  /** Used in place of estimated normals. */
  normals?: Float32Array;
  /** Used in place of Harris3D's, in this order. */
  keypoints?: number[];
  signal?: AbortSignal;
}

export async function extractFeatures(gpu: Gpu, source: Source, options: FeatureOptions): Promise<Features> {
  const pointCount = countPoints(source);
  if (options.normals && options.normals.length !== 3 * pointCount) {
    throw new InputError(`has ${pointCount} finite points, but ${options.normals.length / 3} normals were given`);
  }
  const invalidIndex = options.keypoints?.find(
    (index) => !(Number.isInteger(index) && index >= 0 && index < pointCount),
  );
  if (invalidIndex !== undefined)
    throw new InputError(`has ${pointCount} finite points, so ${invalidIndex} is no keypoint index`);

  const { describe, length } = DESCRIPTORS[options.descriptor];
  const precomputed = {
    normals: options.normals && [options.normals],
    keypoints: options.keypoints && [options.keypoints],
  };
  return gpu.run(async (scope) => {
    const surface = await analyseSurface(scope, [source], options.settings, true, precomputed);
    const keypoints = Uint32Array.from(surface.keypoints[0]);
    assertWithinLimit(MAX_KEYPOINTS, keypoints.length, 'keypoints');
    const { rows } = await describe(scope, surface);
    const descriptors = await readRows(scope, rows, keypoints.length, length);
    const [normals] = await readVectors(scope, surface.batch, surface.normals);
    return {
      normals: replaceZeroRowsWithNaN(normals, 3),
      keypoints,
      centres: surface.centres[0],
      descriptors: replaceZeroRowsWithNaN(descriptors, length),
    };
  }, options.signal);
}

function replaceZeroRowsWithNaN(values: Float32Array, length: number): Float32Array {
  for (let start = 0; start < values.length; start += length) {
    const row = values.subarray(start, start + length);
    if (row.every((value) => value === 0)) row.fill(Number.NaN);
  }
  return values;
}
