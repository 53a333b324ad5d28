// The verifier's measures in float64, one point at a time.
import { sum } from '../../src/data/lists';
import { applyPose } from '../../src/data/pose';
import { dot } from './geometry';

export function computeAppearance([r, g, b]) {
  const total = r + g + b + 0.235;
  const chroma = [(r - g) / total, (0.85 * ((r + g) / 2 - b)) / total];
  const gain = 1 / Math.sqrt(1 + Math.hypot(...chroma) / 0.12);
  return [Math.log(total), 6 * gain * chroma[0], 4.8 * gain * chroma[1]];
}

const getMean = (values) => sum(values) / values.length;
const subtract = (a, b) => a.map((value, i) => value - b[i]);

/** `points` have a position, normal, color, appearance and neighbours. `getSurfel` gives the pixel that a position falls on. */
export function measureTemplate(points, pose, getSurfel) {
  const tolerance = 0.004 + 0.003 * pose[11] ** 2;
  const contacts = points.map(({ position: local, normal: localNormal }) => {
    const position = applyPose(pose, local);
    const normal = subtract(applyPose(pose, localNormal), applyPose(pose, [0, 0, 0]));
    const facing = -dot(normal, position) / Math.hypot(...position);
    const surfel = getSurfel(position);
    const gap = (surfel.depth - position[2]) * Math.max(facing, 0.4);
    const hasDepth = facing > 0.2 && surfel.depth > 0;
    const isConfirmed = hasDepth && Math.abs(gap) < tolerance && dot(normal, surfel.normal) > 0.6;
    const isCompared = isConfirmed || (facing > 0.2 && surfel.depth === 0 && surfel.isFilled);
    return {
      ...surfel,
      isConfirmed,
      isCompared,
      isHidden: hasDepth && gap < -tolerance,
      isFree: hasDepth && gap > tolerance,
    };
  });
  const compared = [...points.keys()].filter((i) => contacts[i].isCompared);
  const getBrightness = (list) => getMean(compared.map((i) => sum(list[i].color))) + 0.05;
  const exposure = Math.min(2, Math.max(0.5, getBrightness(points) / getBrightness(contacts)));
  const observed = contacts.map(({ color }) => computeAppearance(color.map((value) => exposure * value)));
  const expected = points.map(({ appearance }) => appearance);
  const [first, second] = [expected, observed].map((values) =>
    compared.flatMap((i) => {
      const group = [i, ...points[i].neighbours.filter((j) => j !== i && contacts[j].isCompared)];
      return values[i].map((value, channel) => value - getMean(group.map((j) => values[j][channel])));
    }),
  );
  const getMoment = (a, b) => sum(a.map((value, i) => value * b[i])) / compared.length;
  const getDistance = (a, b, noise) => Math.log(Math.hypot(...subtract(a, b), noise));
  return {
    confirmed: getMean(contacts.map(({ isConfirmed }) => Number(isConfirmed))),
    hidden: getMean(contacts.map(({ isHidden }) => Number(isHidden))),
    contradicted: getMean(contacts.map(({ isFree }) => Number(isFree))),
    printCorrelation:
      getMoment(first, second) / Math.sqrt((getMoment(first, first) + 0.0016) * (getMoment(second, second) + 0.0016)),
    colorError: getMean(compared.map((i) => getDistance(expected[i], observed[i], 0.05))),
    paletteError: comparePalettes(points, contacts, compared),
  };
}

function comparePalettes(points, contacts, compared) {
  const getChannelMean = (list, channel) => getMean(compared.map((i) => list[i].color[channel])) + 0.02;
  const ratios = [0, 1, 2].map((channel) => getChannelMean(points, channel) / getChannelMean(contacts, channel));
  const clamp = (value, limit) => Math.min(limit, Math.max(1 / limit, value));
  const gains = ratios.map((ratio) => clamp(getMean(ratios), 2) * clamp(ratio / getMean(ratios), 1.25));
  const used = compared.filter((i) => i < 192);
  const expected = used.map((i) => points[i].appearance);
  const observed = used.map((i) =>
    computeAppearance(contacts[i].color.map((value, channel) => gains[channel] * value)),
  );
  const getSquaredDistance = (a, b) => ((a[0] - b[0]) / 2) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2;
  const getMeanNearest = (from, to) => getMean(from.map((a) => Math.min(...to.map((b) => getSquaredDistance(a, b)))));
  return Math.log(getMeanNearest(expected, observed) + getMeanNearest(observed, expected) + 0.002) / 2;
}
