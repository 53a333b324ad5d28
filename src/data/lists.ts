import quickselect from 'quickselect';

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function range(length: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index < Math.floor(length); index++) indices.push(index);
  return indices;
}

/** The indices below `length` that satisfy `predicate`. */
export function findIndices(length: number, predicate: (index: number) => boolean): Uint32Array {
  const indices = new Uint32Array(length);
  let count = 0;
  for (let index = 0; index < length; index++) if (predicate(index)) indices[count++] = index;
  return indices.slice(0, count);
}

/** The exclusive prefix sums of `lengths`, followed by their total. */
export function computeOffsets(lengths: readonly number[]): Uint32Array {
  const offsets = new Uint32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) offsets[i + 1] = offsets[i] + lengths[i];
  return offsets;
}

/** Splits `items` into consecutive packs of total weight at most `capacity`. A heavier item gets its own pack. */
export function packByWeight<T>(items: readonly T[], getWeight: (item: T) => number, capacity: number): T[][] {
  const packs: T[][] = [];
  let packWeight = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const weight = getWeight(item);
    if (packWeight + weight > capacity) {
      packs.push([]);
      packWeight = 0;
    }
    packs[packs.length - 1].push(item);
    packWeight += weight;
  }
  return packs;
}

export function packByCount<T>(items: readonly T[], maxCount: number): T[][] {
  return packByWeight(items, () => 1, maxCount);
}

/** Splits `flat` into groups with the lengths of `groups`. */
export function splitLike<T>(flat: ArrayLike<T>, groups: readonly (readonly unknown[])[]): T[][] {
  let next = 0;
  return groups.map((group) => group.map(() => flat[next++]));
}

/** The indices of the finite distances, nearest first. Ties go to the lower index. */
export function sortIndicesByDistance(distances: ArrayLike<number>): number[] {
  return range(distances.length)
    .filter((i) => Number.isFinite(distances[i]))
    .sort((a, b) => distances[a] - distances[b]);
}

/** Puts `view 9` before `view 10`. */
export const compareNames = new Intl.Collator('en', { numeric: true }).compare;

/** At most `maxCount` of the indices below `length`, evenly spread. */
export function sampleIndices(length: number, maxCount: number): number[] {
  const count = Math.min(length, maxCount);
  const indices: number[] = [];
  for (let i = 0; i < count; i++) indices.push(Math.floor(((i + 0.5) * length) / count));
  return indices;
}

/** Steps of this length reach each of `count` items once, and any run of them is spread evenly. */
export function findCoprimeStride(count: number): number {
  const computeGcd = (a: number, b: number): number => (b === 0 ? a : computeGcd(b, a % b));
  let stride = Math.max(1, Math.round((count * (Math.sqrt(5) - 1)) / 2));
  while (computeGcd(stride, count) !== 1) stride++;
  return stride;
}

/** The quantile at `fraction`, by nearest rank. No value may be NaN. */
export function computeQuantile(values: ArrayLike<number>, fraction: number): number {
  const [copy, rank] = [new Float64Array(values), Math.round(fraction * (values.length - 1))];
  quickselect(copy as unknown as number[], rank);
  return copy[rank];
}

export function viewAsBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/**
 * Frees the whole buffer of `array` at once, which leaves it empty. Left to V8, the images of a video cause a full garbage
 * collection every few frames.
 */
export function freeArray(array: ArrayBufferView): void {
  (array.buffer as ArrayBuffer).transfer(0);
}

/** Reverses the byte order of each element of `size` bytes, in place. */
export function swapBytes<Bytes extends Uint8Array>(bytes: Bytes, size: number): Bytes {
  for (let start = 0; start < bytes.length; start += size)
    for (let low = start, high = start + size - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  return bytes;
}

/** Some rows of a flat table whose rows hold `length` values. */
export function pickRows(values: Float32Array, length: number, rows: number[]): Float32Array {
  const picked = new Float32Array(rows.length * length);
  for (const [i, row] of rows.entries()) picked.set(values.subarray(row * length, (row + 1) * length), i * length);
  return picked;
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const offsets = computeOffsets(parts.map(({ length }) => length));
  const bytes = new Uint8Array(offsets[parts.length]);
  for (const [i, part] of parts.entries()) bytes.set(part, offsets[i]);
  return bytes;
}
