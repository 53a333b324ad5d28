import { LANDMARK_LENGTH } from '#shaders/features/landmarks/landmark.wgsl';
import type { Scope } from '../../gpu/scope';

/** Sets of rows on the GPU. Set `s` has `counts[s]` rows from row `s * capacity` on. */
export interface RowSets {
  rows: GPUBuffer;
  counts: GPUBuffer;
  capacity: number;
  /** Rows are padded with zeros from this length to `LANDMARK_LENGTH`. */
  rowLength: number;
}

export function allocateRowSets(scope: Scope, setCount: number, capacity: number, rowLength: number): RowSets {
  return {
    rows: scope.createBuffer(LANDMARK_LENGTH * capacity * setCount),
    counts: scope.createBuffer(setCount),
    capacity,
    rowLength,
  };
}

/** Each of `sets` has rows of `length` values, which are padded with zeros. */
export function uploadRowSets(scope: Scope, sets: Float32Array[], length: number): RowSets {
  const capacity = Math.max(1, ...sets.map((rows) => rows.length / length));
  const target = allocateRowSets(scope, sets.length, capacity, length);
  for (const [set, rows] of sets.entries()) writeRowSet(scope, target, set, resizeRows(rows, length, LANDMARK_LENGTH));
  return target;
}

export function writeRowSet(scope: Scope, target: RowSets, set: number, rows: Float32Array): void {
  scope.write(target.rows, rows, LANDMARK_LENGTH * target.capacity * set);
  scope.write(target.counts, Uint32Array.of(rows.length / LANDMARK_LENGTH), set);
}

/** Returns the rows of one set without their padding. */
export async function readRowSet(scope: Scope, source: RowSets, set: number): Promise<Float32Array> {
  const setWords = LANDMARK_LENGTH * source.capacity;
  const [rows, [count]] = await Promise.all([
    scope.readFloats(source.rows, setWords, setWords * set),
    scope.readWords(source.counts, 1, set),
  ]);
  return resizeRows(rows.slice(0, LANDMARK_LENGTH * count), LANDMARK_LENGTH, source.rowLength);
}

/** Truncates rows of `length` values to `newLength`, or pads them with zeros. */
export function resizeRows(rows: Float32Array, length: number, newLength: number): Float32Array {
  if (length === newLength) return rows;
  const [rowCount, shared] = [rows.length / length, Math.min(length, newLength)];
  const resized = new Float32Array(newLength * rowCount);
  for (let row = 0; row < rowCount; row++)
    for (let i = 0; i < shared; i++) resized[newLength * row + i] = rows[length * row + i];
  return resized;
}
