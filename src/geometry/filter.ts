import { Cloud, TILE } from '#shaders/geometry/batch.wgsl';
import compactPoints from '#shaders/geometry/compact_points.wgsl';
import flagInliers from '#shaders/geometry/flag_inliers.wgsl';
import resizeClouds from '#shaders/geometry/resize_clouds.wgsl';
import { computePrefixSums } from '../gpu/prefix-sums';
import type { Scope } from '../gpu/scope';
import type { Batch } from './batch';

/** Some points of a batch, in their order. Each cloud keeps its start, and its former count as an upper bound. */
export interface FilteredBatch extends Batch {
  /** For each point, its index in the source batch. */
  sourceIndices: GPUBuffer;
}

/**
 * Allocates a batch for the points whose word in `flags` is 1, and leaves its points to be written. `flags` has
 * `batch.length + 1` words, and is replaced by its prefix sums.
 */
export function resizeBatch(scope: Scope, batch: Batch, flags: GPUBuffer): Batch {
  const { starts, counts, length, slots } = batch;
  const tileCount = length / TILE;
  const buffers = { points: scope.createBuffer(4 * length), tiles: scope.createBuffer(Cloud.words * tileCount) };
  computePrefixSums(scope, flags, length + 1);
  const args = { ...batch.buffers, offsets: flags, resizedTiles: buffers.tiles, tileCount };
  scope.dispatch(resizeClouds, args, { threads: tileCount });
  return { buffers, starts, counts, length, slots };
}

/** Keeps the flagged points. `flags` is as for `resizeBatch`. */
export function filterPoints(scope: Scope, batch: Batch, flags: GPUBuffer): FilteredBatch {
  const kept = { ...resizeBatch(scope, batch, flags), sourceIndices: scope.createBuffer(batch.length) };
  const args = { ...batch.buffers, offsets: flags, keptPoints: kept.buffers.points, sourceIndices: kept.sourceIndices };
  scope.dispatch(compactPoints, args, { threads: batch.length });
  return kept;
}

/** Removes the points far from each cloud's median. Cut-out objects often include background, which inflates their size. */
export function removeOutliers(scope: Scope, batch: Batch): FilteredBatch {
  const { starts, counts, length } = batch;
  const flags = scope.createBuffer(length + 1);
  const args = { ...batch.buffers, cloudStarts: scope.upload(starts), keys: scope.createBuffer(length), flags };
  scope.dispatch(flagInliers, args, { groups: counts.length, cost: 20_000 + 10 * Math.max(...counts) });
  return filterPoints(scope, batch, flags);
}
