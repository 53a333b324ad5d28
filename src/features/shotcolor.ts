import framesKernel from '#shaders/features/shotcolor/frames.wgsl';
import histograms, { LENGTH } from '#shaders/features/shotcolor/histograms.wgsl';
import nonZero from '#shaders/features/shotcolor/non_zero.wgsl';
import type { Scope } from '../gpu/scope';
import type { DescriptorInput, DescriptorRows } from './stage';

/** Three `vec3f` for each keypoint: the x, y and z axes of its frame, or zeros with fewer than five neighbours. */
export function computeReferenceFrames(
  scope: Scope,
  { grid, keypoints }: Pick<DescriptorInput, 'grid' | 'keypoints'>,
): GPUBuffer {
  const indices = Uint32Array.from(keypoints.flat());
  const frames = scope.createBuffer(12 * indices.length);
  const launch = { groups: indices.length, cost: 20 * grid.candidates };
  scope.dispatch(framesKernel, { ...grid.args, keypoints: scope.upload(indices), frames }, launch);
  return frames;
}

/** SHOTCOLOR, at unit length. */
export async function describeShotcolor(scope: Scope, input: DescriptorInput): Promise<DescriptorRows> {
  const { grid, normals } = input;
  const keypoints = Uint32Array.from(input.keypoints.flat());
  const count = keypoints.length;
  const rows = scope.createBuffer(LENGTH * count);
  const described = scope.createBuffer(count);
  const args = {
    ...grid.args,
    normals,
    keypoints: scope.upload(keypoints),
    frames: computeReferenceFrames(scope, input),
    rows,
  };
  scope.dispatch(histograms, args, { groups: count, cost: 100 * grid.candidates });
  scope.dispatch(nonZero, { rows, described, count }, { threads: count, cost: 1000 });
  return { rows, described: await scope.readWords(described, count) };
}
