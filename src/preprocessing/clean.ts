import { type Cloud, pickPoints } from '../data/cloud';
import type { Frame } from '../data/frame';

/** In metres. No depth camera measures nearer than this. */
const MIN_RANGE = 0.02;

/** Removes duplicate points, and the 0 0 0 that a sensor writes for a missing reading. */
export function removeInvalidPoints(cloud: Cloud): Cloud {
  const { positions, origin } = cloud;
  const count = positions.length / 3;
  const bits = new Int32Array(positions.buffer, positions.byteOffset, positions.length);
  const [x, y, z] = origin.map((value) => Math.fround(-value));
  // The origin and the positions are rounded separately when they are scaled to metres.
  const tolerance = 2e-7 * Math.hypot(x, y, z);
  const shift = Math.clz32(count) - 1;
  const table = new Uint32Array(2 ** (32 - shift));
  const kept = new Uint32Array(count);
  let keptCount = 0;
  for (let point = 0, i = 0; point < count; point++, i += 3) {
    if (Math.abs(positions[i] - x) + Math.abs(positions[i + 1] - y) + Math.abs(positions[i + 2] - z) <= tolerance)
      continue;
    let slot = mixHash(mixHash(mixHash(bits[i]) ^ bits[i + 1]) ^ bits[i + 2]) >>> shift;
    for (; table[slot] > 0; slot = (slot + 1) & (table.length - 1)) {
      const other = table[slot] - 1;
      if (bits[other] === bits[i] && bits[other + 1] === bits[i + 1] && bits[other + 2] === bits[i + 2]) break;
    }
    if (table[slot] > 0) continue;
    table[slot] = i + 1;
    kept[keptCount++] = point;
  }
  return keptCount === count ? cloud : pickPoints(cloud, kept.subarray(0, keptCount));
}

/** One colour on every point is an exporter's default, not a measurement. */
export function removePlaceholderColor(cloud: Cloud): Cloud {
  const { colors } = cloud;
  return colors?.every((value, i) => value === colors[i % 3]) ? { ...cloud, colors: null } : cloud;
}

/** Some programs write a tiny depth, such as 1, for a missing reading. Those points would all fall into one voxel. */
export function removePlaceholderDepth(frame: Frame): Frame {
  const { depth } = frame;
  const minReading = Math.floor(MIN_RANGE * frame.camera.depthScale);
  if (!hasReadingBelow(depth, minReading)) return frame;
  return { ...frame, depth: depth.map((reading) => (reading < minReading ? 0 : reading)) };
}

/** Zero is no reading. The loop has no branch, since it runs over every frame. */
function hasReadingBelow(depth: Uint16Array, limit: number): boolean {
  const maxExcess = (Math.min(limit, 2 ** 16) - 1) | 0;
  let signs = 0;
  for (let i = 0, { length } = depth; i < length; i++) signs |= ((depth[i] - 1) & 0xffff) - maxExcess;
  return signs < 0;
}

export function mixHash(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
}
