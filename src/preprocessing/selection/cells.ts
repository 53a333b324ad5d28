// A frame's surroundings of one pixel, averaged into square cells of pixels. Averaging also bridges sparse depth.
import { createVec3, type Vec3 } from '../../data/cloud';
import { type Frame, findValidPixels, getPixelColor } from '../../data/frame';
import { computeSquaredDistance, cross, dot, getVec3, normalizeVec3 } from '../../data/framing';
import { sum } from '../../data/lists';

/** In metres. */
const CELL_SIZE = 0.004;
const NORMAL_RADIUS = 0.012;
/** In cells. */
const NORMAL_WINDOW = 3;

export interface Cell {
  column: number;
  row: number;
  position: Vec3;
  /** It faces the camera. */
  normal: Vec3;
  /** Log brightness and two chroma values, scaled so that a shadow differs less than a change of hue. */
  color: Vec3;
  /** Of the surface that it covers, in square metres. */
  area: number;
}

/** The points `p` with `normal · p + offset = 0`. The normal faces the camera. */
export interface Plane {
  normal: Vec3;
  offset: number;
}

export class CellGrid {
  /** In pixels. */
  readonly stride: number;
  readonly cells: Cell[] = [];
  private readonly columnCount: number;
  private readonly lookup: (Cell | undefined)[];

  /** `positions` are of the frame's valid pixels. Only those within `radius` of `centre` are kept. */
  constructor(
    private readonly frame: Frame,
    positions: Float32Array,
    centre: Vec3,
    radius: number,
  ) {
    const { width, height, camera } = frame;
    this.stride = Math.max(1, Math.round((CELL_SIZE * Math.abs(camera.fx)) / centre[2]));
    this.columnCount = Math.ceil(width / this.stride);
    this.lookup = new Array(this.columnCount * Math.ceil(height / this.stride));
    const pixels = findValidPixels(frame);
    const nearby = pixels.keys().filter((i) => computeSquaredDistance(getVec3(positions, i), centre) < radius ** 2);
    for (const [index, points] of Map.groupBy(nearby, (point) => this.getIndex(pixels[point]))) {
      const median = points.sort((a, b) => positions[3 * a + 2] - positions[3 * b + 2])[points.length >> 1];
      const inliers = points.filter((point) => isSameDepth(positions[3 * point + 2], positions[3 * median + 2]));
      const position = computeMean(inliers.map((point) => getVec3(positions, point)));
      const color = convertColor(computeMean(inliers.map((point) => getPixelColor(frame, pixels[point]))));
      const [column, row] = [index % this.columnCount, Math.floor(index / this.columnCount)];
      this.lookup[index] = { column, row, position, color, normal: [0, 0, -1], area: 0 };
      this.cells.push(this.lookup[index]);
    }
    for (const cell of this.cells) {
      const side = (this.stride * cell.position[2]) / camera.fx;
      const neighbours = this.getNeighbours(cell, NORMAL_WINDOW, Math.max(NORMAL_RADIUS, NORMAL_WINDOW * side));
      cell.normal = fitPlane(neighbours)?.normal ?? cell.normal;
      cell.area = side ** 2 / Math.max(0.2, -dot(cell.normal, cell.position) / cell.position[2]);
    }
  }

  getCell(pixel: number): Cell | undefined {
    return this.lookup[this.getIndex(pixel)];
  }

  /** The cells within `window` rows and columns and `distance` metres of `cell`, which is one of them. */
  getNeighbours({ column, row, position }: Cell, window: number, distance: number): Cell[] {
    const neighbours: Cell[] = [];
    for (let y = Math.max(0, row - window); y <= row + window; y++) {
      for (let x = Math.max(0, column - window); x <= Math.min(column + window, this.columnCount - 1); x++) {
        const other = this.lookup[y * this.columnCount + x];
        if (other && computeSquaredDistance(other.position, position) < distance ** 2) neighbours.push(other);
      }
    }
    return neighbours;
  }

  /** The cells within `window` rows and columns that no depth gap separates from `cell`. */
  getAdjacent(cell: Cell, window: number): Cell[] {
    return this.getNeighbours(cell, window, computeDepthGap(cell.position[2]));
  }

  /** The cells that chains of adjacent cells reach from `seeds`, in breadth-first order. */
  floodFill(seeds: Iterable<Cell>, isIncluded: (cell: Cell, previous: Cell) => boolean, window = 1): Set<Cell> {
    const region = new Set(seeds);
    for (const cell of region) {
      for (const other of this.getAdjacent(cell, window))
        if (!region.has(other) && isIncluded(other, cell)) region.add(other);
    }
    return region;
  }

  findComponents(cells: Iterable<Cell>, window = 1): Set<Cell>[] {
    const unvisited = new Set(cells);
    return Array.from(unvisited.values(), (first) => {
      unvisited.delete(first);
      return this.floodFill([first], (cell) => unvisited.delete(cell), window);
    });
  }

  private getIndex(pixel: number): number {
    const { frame, stride, columnCount } = this;
    return Math.floor(pixel / frame.width / stride) * columnCount + Math.floor((pixel % frame.width) / stride);
  }
}

/** Neighbouring points further apart than this lie on different surfaces. In metres. */
function computeDepthGap(depth: number): number {
  return 0.012 + 0.005 * depth ** 2;
}

export function isSameDepth(a: number, b: number): boolean {
  return Math.abs(a - b) < computeDepthGap(b);
}

export function convertColor([red, green, blue]: Vec3): Vec3 {
  // The offset keeps the noise of dark pixels from counting as colour.
  const total = red + green + blue + 60;
  return [Math.log(total), (5 * (red - green)) / total, (4 * ((red + green) / 2 - blue)) / total];
}

export function computeArea(cells: Iterable<Cell>): number {
  return sum(Array.from(cells, ({ area }) => area));
}

export function findMinimum<T>(items: Iterable<T>, getCost: (item: T) => number): T | undefined {
  let [best, minCost]: [T | undefined, number] = [undefined, Infinity];
  for (const item of items) {
    const cost = getCost(item);
    if (cost < minCost) [best, minCost] = [item, cost];
  }
  return best;
}

export function computeMean(vectors: Vec3[]): Vec3 {
  return createVec3((axis) => vectors.reduce((total, vector) => total + vector[axis], 0) / vectors.length);
}

/** Least squares on inverse depth, in which a sensor's noise is uniform. Undefined for cells in one line. */
export function fitPlane(cells: Cell[]): Plane | undefined {
  let [u, v, w, uu, uv, vv, uw, vw] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (const { position } of cells) {
    const inverse = 1 / position[2];
    const [x, y] = [position[0] * inverse, position[1] * inverse];
    u += x;
    v += y;
    w += inverse;
    uu += x * x;
    uv += x * y;
    vv += y * y;
    uw += x * inverse;
    vw += y * inverse;
  }
  const count = cells.length;
  const rows: Vec3[] = [
    [uu - (u * u) / count, uv - (u * v) / count, uw - (u * w) / count],
    [uv - (u * v) / count, vv - (v * v) / count, vw - (v * w) / count],
  ];
  const [a, b, determinant] = cross(rows[0], rows[1]);
  if (!(determinant > 1e-4 * (rows[0][0] + rows[1][1]) ** 2)) return undefined;
  const scaled: Vec3 = [a / determinant, b / determinant, -(w + (a * u + b * v) / determinant) / count];
  return { normal: normalizeVec3(scaled), offset: 1 / Math.hypot(...scaled) };
}
