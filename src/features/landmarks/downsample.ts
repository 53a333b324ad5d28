import blockNormals from '#shaders/features/landmarks/block_normals.wgsl';
import { Block } from '#shaders/features/landmarks/blocks.wgsl';
import downsample from '#shaders/features/landmarks/downsample.wgsl';
import normalizeColors from '#shaders/features/landmarks/normalize_colors.wgsl';
import sumColors from '#shaders/features/landmarks/sum_colors.wgsl';
import upDirection from '#shaders/features/landmarks/up_direction.wgsl';
import type { Images } from '../../geometry/images';
import { packCamera } from '../../geometry/pixel-runs';
import { unprojectImages } from '../../geometry/sampling';
import type { Scope } from '../../gpu/scope';

/** Blocks of 4 × 4 pixels in a Kinect frame. */
const BLOCKS_PER_FRAME = 160 * 120;
const HOLE_SIZE = 12;

/** What does not depend on lighting: colours relative to the frame's mean, surfaces, and the up direction. */
export interface DownsampledFrames {
  /** At full resolution, with exposure and white balance normalised. */
  images: Images;
  blockCount: number;
  /** What `blocks.wgsl` needs, and the results. */
  args: Images['args'] &
    Record<'blockSide' | 'blockColumns' | 'blockRows', number> &
    Record<'cameras' | 'pixelPoints' | 'blocks' | 'blockNormals' | 'upDirections', GPUBuffer>;
}

/** The side in pixels of the blocks of an image of `area` pixels. */
export function getBlockSide(area: number): number {
  return Math.max(1, Math.round(Math.sqrt(area / BLOCKS_PER_FRAME)));
}

export function downsampleFrames(scope: Scope, images: Images): DownsampledFrames {
  const { width, height, frameCount } = images.args;
  const blockSide = getBlockSide(images.area);
  const [blockColumns, blockRows] = [width, height].map((pixels) => Math.ceil(pixels / blockSide));
  const blockCount = blockColumns * blockRows * frameCount;
  const args = {
    ...images.args,
    blockSide,
    blockColumns,
    blockRows,
    cameras: scope.upload(Float32Array.from(images.frames.flatMap(packCamera))),
    pixelPoints: unprojectImages(scope, images, HOLE_SIZE),
    colorSums: scope.createBuffer(4 * frameCount),
    normalizedColors: scope.createBuffer(images.area * frameCount),
    blocks: scope.createBuffer(Block.words * blockCount),
    blockNormals: scope.createBuffer(4 * blockCount),
    upDirections: scope.createBuffer(4 * frameCount),
  };
  scope.dispatch(sumColors, args, { threads: width * frameCount, cost: 20 * height });
  scope.dispatch(normalizeColors, args, { threads: images.area * frameCount });
  scope.dispatch(downsample, args, { threads: blockCount, cost: 300 * blockSide ** 2 });
  scope.dispatch(blockNormals, args, { threads: blockCount, cost: 1000 });
  scope.dispatch(upDirection, args, { groups: frameCount, cost: 2 * BLOCKS_PER_FRAME });
  return { images: { ...images, args: { ...images.args, colors: args.normalizedColors } }, blockCount, args };
}
