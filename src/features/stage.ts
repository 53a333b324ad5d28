import type { Grid } from '../geometry/grid';
import type { Keypoints } from '../geometry/keypoints';
import type { Scope } from '../gpu/scope';

export interface DescriptorInput {
  /** Its radius is the descriptors' support. */
  grid: Grid;
  normals: GPUBuffer;
  keypoints: Keypoints;
  /** x, y, z of each cloud's keypoints. */
  centres: Float32Array[];
}

export interface DescriptorRows {
  /** A row for each keypoint, padded with zeros to a multiple of four values. */
  rows: GPUBuffer;
  /** Non-zero for each keypoint that has a descriptor. */
  described: Uint32Array;
}

export type DescriptorStage = (scope: Scope, input: DescriptorInput) => Promise<DescriptorRows>;

export const SURF_LENGTH = 64;
