import denseColorsKernel, { DENSE_COLOR_LENGTH } from '#shaders/features/landmarks/dense_colors.wgsl';
import { range } from '../../data/lists';
import type { Scope } from '../../gpu/scope';
import type { DownsampledFrames } from './downsample';
import { allocateRowSets, type RowSets } from './row-sets';

export { DENSE_COLOR_LENGTH };

/** In blocks, which gives about 2,000 descriptors. */
const SPACING = 3;

/** Describes colour and texture on a grid within each frame's mask. `pixels` holds each frame's grid points. */
export function describeDenseColors(
  scope: Scope,
  { args, images }: DownsampledFrames,
): RowSets & { pixels: Uint32Array[] } {
  const { blockColumns, blockRows, blockSide, width, frameCount } = args;
  const [xs, ys] = [blockColumns, blockRows].map((count) =>
    range(count / SPACING).map((i) => SPACING * i + (SPACING >> 1)),
  );
  const grid = new Uint32Array(ys.flatMap((y) => xs.map((x) => y * blockColumns + x)));
  const getPixel = (block: number): number =>
    blockSide * (Math.floor(block / blockColumns) * width + (block % blockColumns));
  const blocks = images.frames.map(({ mask }) => grid.filter((block) => mask?.[getPixel(block)] !== 0));

  const sets = allocateRowSets(scope, frameCount, Math.max(1, grid.length), DENSE_COLOR_LENGTH);
  const nodes = scope.createBuffer(sets.capacity * frameCount);
  for (const [f, list] of blocks.entries()) scope.write(nodes, list, sets.capacity * f);
  scope.write(
    sets.counts,
    Uint32Array.from(blocks, ({ length }) => length),
  );
  scope.dispatch(denseColorsKernel, { ...args, ...sets, nodes }, { threads: sets.capacity * frameCount, cost: 10_000 });
  return { ...sets, pixels: blocks.map((list) => list.map(getPixel)) };
}
