import { mixHash } from './clean';

/** A hash table that numbers the occupied cells of a grid, in the order of their insertion. */
export class VoxelIndex {
  count = 0;
  /** For each slot: the cell's three coordinates, and its index plus 1. */
  private slots = new Int32Array(4 * 1024);

  constructor(readonly side: number) {}

  /** The index of the cell that holds x, y, z, or −1. */
  find(x: number, y: number, z: number): number {
    const { side } = this;
    return this.slots[this.findSlot(Math.floor(x / side), Math.floor(y / side), Math.floor(z / side)) + 3] - 1;
  }

  /** The index of the cell that holds x, y, z, which is added if it is new. */
  insert(x: number, y: number, z: number): number {
    const index = this.find(x, y, z);
    if (index >= 0) return index;
    if (8 * this.count > this.slots.length) {
      const old = this.slots;
      this.slots = new Int32Array(4 * old.length);
      for (let i = 0; i < old.length; i += 4)
        if (old[i + 3] > 0) this.write(old[i], old[i + 1], old[i + 2], old[i + 3]);
    }
    this.write(Math.floor(x / this.side), Math.floor(y / this.side), Math.floor(z / this.side), ++this.count);
    return this.count - 1;
  }

  /** Calls `visit` with the index of each occupied cell among the 27 around one of `points`. */
  forEachNeighbour(points: Float32Array, point: number, visit: (index: number) => void): void {
    const { side, slots } = this;
    const i = Math.floor(points[3 * point] / side);
    const j = Math.floor(points[3 * point + 1] / side);
    const k = Math.floor(points[3 * point + 2] / side);
    for (let a = i - 1; a <= i + 1; a++)
      for (let b = j - 1; b <= j + 1; b++)
        for (let c = k - 1; c <= k + 1; c++) {
          const value = slots[this.findSlot(a, b, c) + 3];
          if (value > 0) visit(value - 1);
        }
  }

  private write(i: number, j: number, k: number, value: number): void {
    const slot = this.findSlot(i, j, k);
    this.slots[slot] = i;
    this.slots[slot + 1] = j;
    this.slots[slot + 2] = k;
    this.slots[slot + 3] = value;
  }

  private findSlot(i: number, j: number, k: number): number {
    const { slots } = this;
    const mask = slots.length - 4;
    let slot = (mixHash(Math.imul(i, 73856093) + Math.imul(j, 19349663) + Math.imul(k, 83492791)) >>> 4) & mask;
    while (
      slots[slot + 3] > 0 &&
      (slots[slot] !== (i | 0) || slots[slot + 1] !== (j | 0) || slots[slot + 2] !== (k | 0))
    )
      slot = (slot + 4) & mask;
    return slot;
  }
}
