// Plain float64 descriptors, with the angles and ratios computed explicitly.
import {
  computeMoments,
  cross,
  dot,
  findMajorAxis,
  findMinorAxis,
  findWithinRadius,
  norm,
  scale,
  subtract,
} from './geometry';

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const getBin = (value) => clamp(Math.floor((5 * (value + 1)) / 2), 0, 4);

function getRatioBin(source, target) {
  if (target === 0) return 4;
  // Rounded to float32 as in PCL, which decides the ratios that lie on a bin's edge.
  const ratio = Math.fround(source > target ? -target / source : source / target);
  return getBin(Math.fround(ratio + 1) - 1);
}

function getShapeBin(d, u, m) {
  const across = cross(d, u);
  if (norm(across) === 0) return 62;
  const v = scale(across, 1 / norm(across));
  const theta = Math.atan2(dot(cross(u, v), m), dot(u, m));
  return getBin(theta / Math.PI) + 5 * getBin(dot(v, m)) + 25 * getBin(dot(u, d) / norm(d));
}

export function computePfhrgb({ points, colors, normals }, keypoint, radius) {
  const near = findWithinRadius(points, points[keypoint], radius).filter((i) => normals[i]);
  if (near.length < 2) return null;
  const counts = Array(250).fill(0);
  for (const p of near) {
    for (const q of near) {
      if (p === q) continue;
      counts[getShapeBin(subtract(points[q], points[p]), normals[p], normals[q])]++;
      const [r, g, b] = colors[p].map((value, channel) => getRatioBin(value, colors[q][channel]));
      counts[125 + r + 5 * g + 25 * b]++;
    }
  }
  return scale(counts, 100 / (near.length * (near.length - 1)));
}

function convertToLab(color) {
  const rgb = color.map((byte) => (byte / 255 > 0.04045 ? ((byte / 255 + 0.055) / 1.055) ** 2.4 : byte / 255 / 12.92));
  const [x, y, z] = [
    dot(rgb, [0.412453, 0.35758, 0.180423]) / 0.95047,
    dot(rgb, [0.212671, 0.71516, 0.072169]),
    dot(rgb, [0.019334, 0.119193, 0.950227]) / 1.08883,
  ].map((t) => (t > 0.008856 ? Math.cbrt(t) : 7.787 * t + 16 / 116));
  return [Math.min(100, 116 * y - 16), clamp(500 * (x - y), -120, 120), clamp(200 * (y - z), -120, 120)];
}

function computeShotFrame(offsets, radius) {
  const sorted = offsets.toSorted((a, b) => norm(a) - norm(b));
  const half = offsets.length / 2;
  const orientAxis = (axis) => {
    const positiveCount = offsets.filter((d) => dot(d, axis) >= 0).length;
    const keep =
      positiveCount === half
        ? sorted.slice(half - 2, half + 3).filter((d) => dot(d, axis) > 0).length >= 3
        : positiveCount > half;
    return scale(axis, keep ? 1 : -1);
  };
  const scatter = computeMoments(offsets.map((d) => scale(d, Math.sqrt(radius - norm(d)))));
  const [x, z] = [orientAxis(findMajorAxis(scatter)), orientAxis(findMinorAxis(scatter))];
  return [x, cross(z, x), z];
}

export function computeShotcolor({ points, colors, normals }, keypoint, radius) {
  const getOffset = (i) => subtract(points[i], points[keypoint]);
  const near = findWithinRadius(points, points[keypoint], radius).filter((i) => norm(getOffset(i)) > 0);
  if (near.length < 5) return null;
  const frame = computeShotFrame(near.map(getOffset), radius);
  const histogram = Array(1344).fill(0);
  const quarter = Math.PI / 4;
  for (const i of near.filter((each) => normals[each])) {
    const [x, y, z] = frame.map((axis) => dot(axis, getOffset(i)));
    const rho = Math.hypot(x, y, z);
    const [azimuth, inclination] = [Math.atan2(y, x), Math.acos(z / rho)];
    const [sector, outer, upper] = [Math.ceil(azimuth / quarter) + 3, Number(rho > radius / 2), Number(z > 0)];
    const getVolume = (s, o, u) => 4 * ((s + 8) % 8) + 2 * o + u;
    const sectorOffset = (azimuth + 3.5 * quarter) / quarter - sector;
    const spatial = [
      [
        (rho - radius * (outer ? 0.75 : 0.25)) / (radius / 2),
        rho >= radius / 4 && rho <= 0.75 * radius,
        getVolume(sector, 1 - outer, upper),
      ],
      [
        (inclination - quarter * (upper ? 1 : 3)) / (2 * quarter),
        inclination >= quarter && inclination <= 3 * quarter,
        getVolume(sector, outer, 1 - upper),
      ],
      [sectorOffset, true, getVolume(sector + Math.sign(sectorOffset), outer, upper)],
    ];
    const difference =
      dot(subtract(convertToLab(colors[i]), convertToLab(colors[keypoint])).map(Math.abs), [
        1 / 100,
        1 / 240,
        1 / 240,
      ]) / 3;
    for (const [first, bins, value] of [
      [0, 11, clamp(5 * (1 + dot(normals[i], frame[2])), 0, 10)],
      [352, 31, 30 * difference],
    ]) {
      const bin = Math.round(value);
      const index = first + bins * getVolume(sector, outer, upper) + bin;
      histogram[index] += 1 - Math.abs(value - bin);
      histogram[index + Math.sign(value - bin)] += Math.abs(value - bin);
      for (const [offset, exists, adjacent] of spatial) {
        histogram[index] += 1 - Math.abs(offset);
        if (exists) histogram[first + bins * adjacent + bin] += Math.abs(offset);
      }
    }
  }
  return norm(histogram) > 0 ? scale(histogram, 1 / norm(histogram)) : null;
}
