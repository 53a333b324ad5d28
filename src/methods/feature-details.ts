import type { Cloud } from '../data/cloud';
import { computeReferenceFrames } from '../features/shotcolor';
import { readVectors, unpadVectors } from '../geometry/batch';
import type { Grid } from '../geometry/grid';
import type { Keypoints } from '../geometry/keypoints';
import type { Scope } from '../gpu/scope';

/** What the viewer draws of an object or a place. */
export interface FeatureDetails {
  cloud: Cloud;
  /** x, y, z for each point; zero where it has no normal. */
  normals: Float32Array;
  /** Harris3D's, for each point. */
  responses: Float32Array;
  /** Indices into the points. */
  keypoints: Uint32Array;
  /** The x, y and z axes of each keypoint's SHOT frame; zero where it has none. */
  frames: Float32Array;
}

/** `grid` is at the radius of the keypoints' support. */
export async function readFeatureDetails(
  scope: Scope,
  clouds: Cloud[],
  surface: { grid: Grid; normals: GPUBuffer; responses: GPUBuffer; keypoints: Keypoints },
): Promise<FeatureDetails[]> {
  const { batch } = surface.grid;
  const normals = await readVectors(scope, batch, surface.normals);
  const responses = await scope.readFloats(surface.responses, batch.length);
  const frames = await scope.readFloats(computeReferenceFrames(scope, surface), 12 * surface.keypoints.flat().length);
  let first = 0;
  return clouds.map((cloud, c) => {
    const indices = surface.keypoints[c];
    first += indices.length;
    return {
      cloud,
      normals: normals[c],
      responses: responses.slice(batch.starts[c], batch.starts[c] + batch.counts[c]),
      keypoints: Uint32Array.from(indices, (index) => index - batch.starts[c]),
      frames: unpadVectors(frames, 3 * (first - indices.length), 3 * indices.length),
    };
  });
}
