import { dot } from '../../data/framing';
import { computeQuantile, range, sampleIndices } from '../../data/lists';
import { type Cell, type CellGrid, computeArea, fitPlane, type Plane } from './cells';

const PLANE_COUNT = 4;
const HYPOTHESIS_COUNT = 50;
const SAMPLE_COUNT = 3000;
/** In square metres. It is larger than the face of any household object. */
const MIN_SUPPORT_AREA = 0.12;
const MIN_NORMAL_COSINE = 0.85;

/** A table, floor or wall. */
export interface Support extends Plane {
  cells: Set<Cell>;
  /** How far its cells lie from the plane at most, in metres. */
  tolerance: number;
}

export function computeHeight({ normal, offset }: Plane, { position }: Cell): number {
  return dot(normal, position) + offset;
}

/** Finds the large planes by RANSAC. Each one's tolerance follows from its own noise, so that thin objects stand out. */
export function findSupports(grid: CellGrid): Support[] {
  const supports: Support[] = [];
  let remaining = grid.cells;
  for (const _ of range(PLANE_COUNT)) {
    const sample = sampleIndices(remaining.length, SAMPLE_COUNT).map((i) => remaining[i]);
    const getInliers = (plane: Plane): Cell[] => sample.filter((cell) => isInlier(plane, cell));
    let inliers: Cell[] = [];
    for (const i of sampleIndices(sample.length, HYPOTHESIS_COUNT)) {
      const hypothesis = fitPlane(grid.getNeighbours(sample[i], 8, 0.04));
      const candidates = hypothesis ? getInliers(hypothesis) : [];
      if (candidates.length > inliers.length) inliers = candidates;
    }
    let plane = fitPlane(inliers);
    for (let iteration = 0; plane && iteration < 4; iteration++) {
      inliers = getInliers(plane);
      plane = fitPlane(inliers);
    }
    if (!plane) break;
    const deviations = inliers.map((cell) => Math.abs(computeHeight(plane, cell)));
    // About three standard deviations.
    const tolerance = Math.max(0.003, 4.5 * computeQuantile(deviations, 0.5));
    const near = new Set(remaining.filter((cell) => Math.abs(computeHeight(plane, cell)) < tolerance));
    const cells = grid.floodFill(
      inliers.filter((cell) => near.has(cell)),
      (cell) => near.has(cell),
      2,
    );
    // The tops of several books are coplanar too, but not connected.
    const isLarge = grid.findComponents(cells, 2).some((component) => computeArea(component) > MIN_SUPPORT_AREA);
    if (isLarge) supports.push({ ...plane, cells, tolerance });
    remaining = remaining.filter((cell) => !cells.has(cell));
  }
  return supports;
}

function isInlier(plane: Plane, cell: Cell): boolean {
  const tolerance = 0.004 + 0.002 * cell.position[2] ** 2;
  return Math.abs(computeHeight(plane, cell)) < tolerance && dot(plane.normal, cell.normal) > MIN_NORMAL_COSINE;
}
