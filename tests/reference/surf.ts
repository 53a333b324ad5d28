// Plain float64 SURF, on an image of { width, height, grey }.
import { Matrix, solve } from 'ml-matrix';
import { range, sum } from '../../src/data/lists';
import { norm } from './geometry';

const roundEven = (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

function computeBoxMean({ width, grey }, left, top, right, bottom) {
  let total = 0;
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) total += grey[y * width + x];
  return total / ((right - left) * (bottom - top));
}

function computeResponse(image, octave, layer, column, row) {
  const size = (9 + 6 * layer) << octave;
  const [x, y] = [column, row].map((cell) => (cell - 4 - 3 * layer) << octave);
  const scaleEdge = (e) => roundEven((e * size) / 9);
  const mean = (a, b, c, d) =>
    computeBoxMean(image, x + scaleEdge(a), y + scaleEdge(b), x + scaleEdge(c), y + scaleEdge(d));
  const xx = mean(0, 2, 3, 7) - 2 * mean(3, 2, 6, 7) + mean(6, 2, 9, 7);
  const yy = mean(2, 0, 7, 3) - 2 * mean(2, 3, 7, 6) + mean(2, 6, 7, 9);
  const xy = mean(1, 1, 4, 4) + mean(5, 5, 8, 8) - mean(5, 1, 8, 4) - mean(1, 5, 4, 8);
  return xx * yy - 0.81 * xy * xy;
}

/** The responses of one octave that exceed the threshold and their 26 neighbours, with whether their peak lies near. */
export function findMaxima(image, octave, threshold) {
  const [columns, rows] = [image.width >> octave, image.height >> octave];
  const cache = new Map();
  const getResponse = (...cell) => cache.getOrInsertComputed(`${cell}`, () => computeResponse(image, octave, ...cell));
  const around = range(27).map((i) => [i % 3, Math.floor(i / 3) % 3, Math.floor(i / 9)].map((step) => step - 1));
  return [1, 2, 3].flatMap((layer) => {
    const listInteriorCells = (count) =>
      range(count).filter((cell) => cell >= 8 + 3 * layer && cell + 8 + 3 * layer < count);
    return listInteriorCells(rows)
      .flatMap((row) => listInteriorCells(columns).map((column) => [layer, column, row]))
      .map((cell) => (step) => getResponse(...cell.map((value, axis) => value + step[axis])))
      .filter((getNeighbour) => getNeighbour([0, 0, 0]) > threshold)
      .filter((getNeighbour) => around.filter((step) => getNeighbour(step) >= getNeighbour([0, 0, 0])).length === 1)
      .map((getNeighbour) => ({
        response: getNeighbour([0, 0, 0]),
        shift: Math.max(...findPeak(getNeighbour).map(Math.abs)),
      }));
  });
}

function findPeak(getNeighbour) {
  const axes = range(3).map((axis) => range(3).map((other) => Number(other === axis)));
  const along = (a, s, b = a, t = 0) => getNeighbour(a.map((value, i) => s * value + t * b[i]));
  const computeCurvature = (a, b) =>
    a === b
      ? along(a, 1) + along(a, -1) - 2 * along(a, 0)
      : (along(a, 1, b, 1) + along(a, -1, b, -1) - along(a, 1, b, -1) - along(a, -1, b, 1)) / 4;
  const hessian = axes.map((a) => axes.map((b) => computeCurvature(a, b)));
  return solve(new Matrix(hessian), Matrix.columnVector(axes.map((a) => (along(a, -1) - along(a, 1)) / 2))).to1DArray();
}

function computeOrientation(image, { x, y, size }) {
  const scale = (1.2 * size) / 9;
  const half = roundEven(2 * scale);
  const gradients = range(169).flatMap((k) => {
    const [i, j] = [(k % 13) - 6, Math.floor(k / 13) - 6];
    const [left, top] = [x + scale * i, y + scale * j].map((centre) => roundEven(centre - half + 0.5));
    const [right, bottom] = [left + 2 * half, top + 2 * half];
    if (i * i + j * j > 36 || Math.min(left, top, image.width - right, image.height - bottom) < 0) return [];
    const weight = Math.exp(-(i * i + j * j) / 12.5);
    const gx =
      computeBoxMean(image, left + half, top, right, bottom) - computeBoxMean(image, left, top, left + half, bottom);
    const gy =
      computeBoxMean(image, left, top, right, top + half) - computeBoxMean(image, left, top + half, right, bottom);
    return { gx: weight * gx, gy: weight * gy, degrees: Math.round((Math.atan2(gy, gx) * 180) / Math.PI) };
  });
  const [gx, gy] = range(72)
    .map((sector) => gradients.filter(({ degrees }) => Math.abs(((degrees - 5 * sector + 900) % 360) - 180) < 30))
    .map((some) => [sum(some.map((g) => g.gx)), sum(some.map((g) => g.gy))])
    .reduce((best, total) => (norm(total) > norm(best) ? total : best));
  return Math.atan2(-gy, gx);
}

function sampleWindow(image, keypoint, upright) {
  const { width, height, grey } = image;
  const side = Math.floor((21 * 1.2 * keypoint.size) / 9 + 1e-9);
  const halfSide = (side - 1) / 2;
  const getPixel = (x, y) => grey[Math.min(Math.max(y, 0), height - 1) * width + Math.min(Math.max(x, 0), width - 1)];
  const angle = upright ? 0 : computeOrientation(image, keypoint);
  const samplePixel = (i, j) => {
    if (upright) return getPixel(roundEven(keypoint.x - halfSide) + i, roundEven(keypoint.y + halfSide) - j);
    const x = keypoint.x + (j - halfSide) * Math.cos(angle) - (i - halfSide) * Math.sin(angle);
    const y = keypoint.y + (j - halfSide) * Math.sin(angle) + (i - halfSide) * Math.cos(angle);
    if (Math.min(x, y) < 0 || x >= width - 1 || y >= height - 1) return getPixel(roundEven(x), roundEven(y));
    const line = (row) => (1 - (x % 1)) * getPixel(Math.floor(x), row) + (x % 1) * getPixel(Math.floor(x) + 1, row);
    return roundEven((1 - (y % 1)) * line(Math.floor(y)) + (y % 1) * line(Math.floor(y) + 1));
  };
  return range(side).map((i) => range(side).map((j) => samplePixel(i, j)));
}

export function computeSurfDescriptor(image, keypoint, upright) {
  const window = sampleWindow(image, keypoint, upright);
  const side = window.length;
  const getOverlap = (cell, k) =>
    Math.max(0, Math.min(side * (cell + 1), 21 * (k + 1)) - Math.max(side * cell, 21 * k));
  const downsampleLine = (line) => range(21).map((cell) => sum(line.map((value, k) => value * getOverlap(cell, k))));
  const narrow = window.map(downsampleLine);
  const columns = range(21).map((x) =>
    downsampleLine(narrow.map((row) => row[x])).map((total) => roundEven(total / side ** 2)),
  );
  const sums = range(16).map(() => [0, 0, 0, 0]);
  for (const k of range(400)) {
    const [x, y] = [k % 20, Math.floor(k / 20)];
    const [a, b, c, d] = [columns[x][y], columns[x + 1][y], columns[x][y + 1], columns[x + 1][y + 1]];
    const weight = Math.exp(-((x - 9.5) ** 2 + (y - 9.5) ** 2) / (2 * 3.3 ** 2));
    const [dx, dy] = [weight * (b + d - a - c), weight * (c + d - a - b)];
    const block = sums[4 * Math.floor(y / 5) + Math.floor(x / 5)];
    for (const [i, value] of [dx, dy, Math.abs(dx), Math.abs(dy)].entries()) block[i] += value;
  }
  return sums.flat().map((value) => value / Math.hypot(...sums.flat()));
}
