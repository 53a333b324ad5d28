import { Cloud as CloudLayout, MIN_SLOT_BITS, TILE } from '#shaders/geometry/batch.wgsl';
import unproject from '#shaders/geometry/unproject.wgsl';
import type { Cloud, Vec3 } from '../data/cloud';
import { createCloudFromPixels, type Frame, findValidPixels } from '../data/frame';
import { computeOffsets } from '../data/lists';
import { countPoints, type Source } from '../data/source';
import type { Scope } from '../gpu/scope';
import { loadPixelRuns, type PixelRuns } from './pixel-runs';

/** Clouds on the GPU. Cloud `c` holds points `starts[c]` up to `starts[c] + counts[c]` of the batch. */
export interface Batch {
  buffers: { points: GPUBuffer; tiles: GPUBuffer };
  starts: Uint32Array;
  /** Upper bounds, in a batch that the GPU has filtered. Kernels take the exact counts from `tiles`. */
  counts: number[];
  /** Points, padding included. */
  length: number;
  /** The size of a grid's hash table. */
  slots: number;
}

export interface LoadedBatch extends Batch {
  /** For each cloud that came from a frame, that frame. */
  frames: (LoadedFrame | null)[];
}

interface LoadedFrame extends PixelRuns {
  /** As frame_colors.wgsl reads them. */
  frameColors: GPUBuffer;
}

/** Allocates clouds of the given sizes, whose points are still to be written. */
export function allocateBatch(scope: Scope, clouds: { count: number; viewpoint: Vec3; outward?: boolean }[]): Batch {
  const counts = clouds.map(({ count }) => count);
  const starts = computeOffsets(counts.map((count) => TILE * Math.ceil(count / TILE)));
  const slotBits = counts.map((count) => Math.max(MIN_SLOT_BITS, 31 - Math.clz32(count)));
  const firstSlots = computeOffsets(slotBits.map((bits) => 2 ** bits));
  const length = starts[clouds.length];

  const tiles = new Uint32Array((CloudLayout.words * length) / TILE);
  const tileFloats = new Float32Array(tiles.buffer);
  for (const [c, { viewpoint, outward }] of clouds.entries()) {
    const [first, end] = [c, c + 1].map((i) => (CloudLayout.words * starts[i]) / TILE);
    if (first === end) continue;
    tileFloats.set([...viewpoint, 0, 0, 0, 0, outward ? -1 : 1], first);
    tiles.set([starts[c], counts[c], firstSlots[c], slotBits[c]], first + CloudLayout.offsets.start);
    const own = tiles.subarray(first, end);
    for (let filled = CloudLayout.words; filled < own.length; filled *= 2) own.copyWithin(filled, 0, filled);
  }
  const buffers = { points: scope.createBuffer(4 * length), tiles: scope.upload(tiles) };
  return { buffers, starts, counts, length, slots: firstSlots[clouds.length] };
}

/** Uploads clouds and unprojects frames. Without `useColor`, every point is black. */
export function loadBatch(scope: Scope, sources: Source[], useColor = true): LoadedBatch {
  const loadFrame = (frame: Frame): LoadedFrame => ({
    ...loadPixelRuns(scope, frame),
    frameColors: scope.uploadBytes((useColor && frame.colors) || new Uint8Array()),
  });
  const frames = sources.map((source) => (source.kind === 'frame' ? loadFrame(source) : null));
  const batch = allocateBatch(
    scope,
    sources.map((source, c) => ({
      count: frames[c]?.pointCount ?? countPoints(source),
      viewpoint: source.kind === 'cloud' ? source.viewpoint : [0, 0, 0],
      outward: source.kind === 'cloud' && source.outward,
    })),
  );
  const { buffers, starts, counts } = batch;
  const points = new Float32Array(4 * starts[1 + sources.findLastIndex(({ kind }) => kind === 'cloud')]);
  for (const [c, source] of sources.entries()) {
    if (source.kind === 'cloud')
      writePoints(points.subarray(4 * starts[c], 4 * (starts[c] + counts[c])), source, useColor);
  }
  scope.write(buffers.points, points);
  for (const [c, runs] of frames.entries()) {
    if (!runs) continue;
    const launch = { groups: runs.runCount, constants: { USE_COLOR: Number(useColor && runs.frame.colors !== null) } };
    scope.dispatch(
      unproject,
      { ...buffers, ...runs.args, frameColors: runs.frameColors, cloudStart: starts[c] },
      launch,
    );
  }
  return { ...batch, frames };
}

/** Reads a buffer with a `vec3f` for each point, such as positions or normals, as one x, y, z array a cloud. */
export async function readVectors(scope: Scope, batch: Batch, buffer: GPUBuffer): Promise<Float32Array[]> {
  const padded = await scope.readFloats(buffer, 4 * batch.length);
  return batch.counts.map((count, c) => unpadVectors(padded, batch.starts[c], count));
}

export function unpadVectors(padded: Float32Array, first: number, count: number): Float32Array {
  const vectors = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    for (let axis = 0; axis < 3; axis++) vectors[3 * i + axis] = padded[4 * (first + i) + axis];
  }
  return vectors;
}

/** The points of each source, in the order that keypoint indices refer to. */
export async function convertToClouds(scope: Scope, sources: Source[]): Promise<Cloud[]> {
  const frames = sources.filter((source) => source.kind === 'frame');
  const batch = loadBatch(scope, frames);
  const positions = frames.length > 0 ? await readVectors(scope, batch, batch.buffers.points) : [];
  let next = 0;
  return sources.map((source) =>
    source.kind === 'cloud' ? source : createCloudFromPixels(source, findValidPixels(source), positions[next++]),
  );
}

function writePoints(points: Float32Array, { positions, colors }: Cloud, useColor: boolean): void {
  const words = new Uint32Array(points.buffer, points.byteOffset, points.length);
  for (let i = 0; i < positions.length / 3; i++) {
    points[4 * i] = positions[3 * i];
    points[4 * i + 1] = positions[3 * i + 1];
    points[4 * i + 2] = positions[3 * i + 2];
    if (colors && useColor) words[4 * i + 3] = packColor(colors, i);
  }
}

function packColor(colors: Uint8Array, index: number): number {
  return colors[3 * index] | (colors[3 * index + 1] << 8) | (colors[3 * index + 2] << 16);
}
