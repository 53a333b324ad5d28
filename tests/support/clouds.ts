import { createCloud } from '../../src/data/cloud';
import { range } from '../../src/data/lists';
import { createRandom } from './random';

export { createRandom };

/** A coloured sinusoidal surface half a metre from the sensor, with a few outliers. */
export function createWavyCloud(seed, count = 600, side = 0.06) {
  const random = createRandom(seed);
  const [a, b, hue] = range(3).map(() => 100 + 100 * random());
  const points = range(count).map((i) => {
    const [x, y] = [side * (random() - 0.5), side * (random() - 0.5)];
    return i % 97 === 5
      ? [x + random(), y, 0.7]
      : [x, y, 0.5 + 0.006 * Math.sin(a * x) * Math.cos(b * y) + 0.0004 * random()];
  });
  const colors = points.flatMap(([x]) => [hue + 40 * Math.sin(90 * x), 256 * random(), 256 * random() ** 6]);
  return createCloud(points.flat(), Uint8Array.from(colors));
}

export const splitTriples = (values) => range(values.length / 3).map((i) => [...values.subarray(3 * i, 3 * i + 3)]);
export const splitRows = (values, length) =>
  range(values.length / length).map((i) => [...values.subarray(i * length, (i + 1) * length)]);
export const computeMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const createCapture = (source, name = 'query') => ({ name, source, descriptions: {} });
export const createTestView = (source, object, name = object, category = object) => ({
  ...createCapture(source, name),
  domain: 'objects',
  object,
  category,
});

export function computeRelativeL1(actual, expected) {
  const sumMagnitudes = (values) => values.reduce((sum, value) => sum + Math.abs(value), 0);
  return sumMagnitudes(expected.map((value, i) => value - actual[i])) / sumMagnitudes(expected);
}

/** An ascii PCD of a cloud. */
export function formatAsciiPcd({ positions, colors, origin }, scale = 1) {
  const rows = splitTriples(positions).map((point, i) => {
    const rgb = colors ? [(colors[3 * i] << 16) | (colors[3 * i + 1] << 8) | colors[3 * i + 2]] : [];
    return [...point.map((value, axis) => (value + origin[axis]) * scale), ...rgb].join(' ');
  });
  const fields = colors ? 'FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U' : 'FIELDS x y z\nSIZE 4 4 4\nTYPE F F F';
  return `VERSION 0.7\n${fields}\nWIDTH ${rows.length}\nHEIGHT 1\nPOINTS ${rows.length}\nDATA ascii\n${rows.join('\n')}\n`;
}
