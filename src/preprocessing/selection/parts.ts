import { createVec3 } from '../../data/cloud';
import { computeSquaredDistance, dot } from '../../data/framing';
import { sampleIndices } from '../../data/lists';
import { type Cell, type CellGrid, computeArea, computeMean, findMinimum, fitPlane } from './cells';
import { computeHeight } from './supports';

/** The angle between two normals, in radians, that is a crease within one colour, and at a colour edge. */
const CREASE_ANGLE = { plain: 0.6, atEdge: 0.15 };
const EDGE_COLOR_DISTANCE = 0.4;
const MAX_CONCAVE_FRACTION = 0.08;
/** Of the view angle. Steeper cells are mostly the mixed pixels between an object and its background. */
const MIN_VIEW_COSINE = 0.2;
/** In square metres: of a part, of a handle or a lid, and of the inside of a vessel. */
const AREA = { minFragment: 0.0004, minPart: 0.001, maxAttachment: 0.005, maxCavity: 0.06 };
const MAX_ATTACHMENT_RADIUS = 0.1;
const MAX_CAVITY_CONVEXITY = -0.15;
/** In metres. A bowl's rim hides this much of its outside. */
const MAX_RIM_OVERHANG = 0.06;
/** Of a part's border. */
const MIN_SUPPORTED_FRACTION = 0.25;
/** Lengths in metres, and the angle in radians. */
const SMOOTH_BORDER = { radius: 0.03, maxStep: 0.006, maxAngle: 0.3, sampleCount: 9 };

export type Part = Set<Cell>;

/** Splits `foreground` at its gaps and concave creases, and returns each cell's part. */
export function splitIntoParts(grid: CellGrid, foreground: Set<Cell>): Map<Cell, Part> {
  const cores = grid
    .findComponents(foreground.values().filter((cell) => !isCrease(grid, cell, foreground)))
    .filter((core) => computeArea(core) >= AREA.minPart);
  const parts = new Map(cores.flatMap((core) => Array.from(core, (cell) => [cell, core])));
  // Creases and fragments go to the nearest part.
  const joinPart = (cell: Cell, previous: Cell): boolean => {
    if (foreground.has(cell)) parts.set(cell, (parts.get(previous) as Part).add(cell));
    return foreground.has(cell);
  };
  grid.floodFill(parts.keys(), joinPart, 2);
  const fragments = grid
    .findComponents(
      foreground.values().filter((cell) => !parts.has(cell)),
      2,
    )
    .filter((fragment) => computeArea(fragment) >= AREA.minFragment);
  for (const fragment of fragments) for (const cell of fragment) parts.set(cell, fragment);
  mergeSmoothBorders(grid, parts);
  mergeAttachments(grid, parts, foreground);
  return parts;
}

function isCrease(grid: CellGrid, cell: Cell, foreground: Set<Cell>): boolean {
  if (-dot(cell.normal, cell.position) < MIN_VIEW_COSINE * Math.hypot(...cell.position)) return true;
  const neighbours = grid.getNeighbours(cell, 2, 0.02).filter((other) => other !== cell && foreground.has(other));
  const concave = neighbours.filter((other) => {
    const edge = Math.min(1, Math.sqrt(computeSquaredDistance(cell.color, other.color)) / EDGE_COLOR_DISTANCE);
    return computeConcaveAngle(cell, other) > CREASE_ANGLE.plain + edge * (CREASE_ANGLE.atEdge - CREASE_ANGLE.plain);
  });
  return concave.length > MAX_CONCAVE_FRACTION * neighbours.length;
}

/** Print disturbs a sensor's depth, and so makes false creases. At a larger scale they have neither an angle nor a step. */
function mergeSmoothBorders(grid: CellGrid, parts: Map<Cell, Part>): void {
  const fitPatch = (centre: Cell, part?: Part) => {
    const cells = grid.getNeighbours(centre, 7, SMOOTH_BORDER.radius).filter((cell) => part?.has(cell));
    const plane = fitPlane(cells);
    return plane && { ...plane, position: computeMean(cells.map(({ position }) => position)) };
  };
  for (const part of new Set(parts.values())) {
    const border = [...part].flatMap((cell) =>
      grid.getAdjacent(cell, 1).filter((other) => parts.has(other) && !part.has(other)),
    );
    for (const [neighbour, cells] of Map.groupBy(border, (cell) => parts.get(cell) as Part)) {
      const sample = sampleIndices(cells.length, SMOOTH_BORDER.sampleCount).map((i) => cells[i]);
      const smooth = sample.filter((cell) => {
        const [a, b] = [fitPatch(cell, part), fitPatch(cell, neighbour)];
        if (!a || !b) return false;
        const step = Math.abs(computeHeight(a, cell) - computeHeight(b, cell));
        return step < SMOOTH_BORDER.maxStep && computeConcaveAngle(a, b) < SMOOTH_BORDER.maxAngle;
      });
      if (2 * smooth.length <= sample.length) continue;
      for (const cell of part) parts.set(cell, neighbour.add(cell));
      break;
    }
  }
}

/** About the angle between two normals, in radians. It is positive if they converge. */
function computeConcaveAngle(...[a, b]: Pick<Cell, 'position' | 'normal'>[]): number {
  const offset = createVec3((axis) => b.position[axis] - a.position[axis]);
  return (dot(a.normal, offset) - dot(b.normal, offset)) / Math.sqrt(dot(offset, offset));
}

/** Joins a handle, or the inside of a vessel, to its longest neighbour. Two parts that each stand on a support stay apart. */
function mergeAttachments(grid: CellGrid, parts: Map<Cell, Part>, foreground: Set<Cell>): void {
  const getBorder = (part: Part, crossesRim = false): Cell[] =>
    [...part].flatMap((cell) =>
      (crossesRim ? grid.getNeighbours(cell, 2, MAX_RIM_OVERHANG) : grid.getAdjacent(cell, 2)).filter(
        (other) => !part.has(other),
      ),
    );
  const isSupported = (part: Part): boolean => {
    const border = getBorder(part);
    return border.filter((cell) => !foreground.has(cell)).length > MIN_SUPPORTED_FRACTION * border.length;
  };
  for (const part of [...new Set(parts.values())].sort((a, b) => a.size - b.size)) {
    const area = computeArea(part);
    const { convexity, radius } = measureShape(part);
    const isCavity = area < AREA.maxCavity && convexity < MAX_CAVITY_CONVEXITY;
    if (!isCavity && (area > AREA.maxAttachment || radius > MAX_ATTACHMENT_RADIUS)) continue;
    const isDetached = !isSupported(part) && !getBorder(part).some((cell) => parts.has(cell));
    const borders = Map.groupBy(getBorder(part, isCavity || isDetached), (cell) => parts.get(cell));
    borders.delete(undefined);
    const [neighbour] = findMinimum(borders, ([, { length }]) => -length) ?? [];
    if (!neighbour) continue;
    const isAttached = isSupported(neighbour) ? isCavity || !isSupported(part) : computeArea(neighbour) > area / 2;
    if (isAttached) for (const cell of part) parts.set(cell, neighbour.add(cell));
  }
}

/** `convexity` is positive if the normals diverge, negative if they converge, and 0 for a plane. */
function measureShape(part: Part): { convexity: number; radius: number } {
  const centre = computeMean(Array.from(part, ({ position }) => position));
  let [cosineSum, radius] = [0, 0];
  for (const { position, normal } of part) {
    const distance = Math.sqrt(computeSquaredDistance(position, centre));
    cosineSum += (dot(normal, position) - dot(normal, centre)) / (distance || 1);
    radius = Math.max(radius, distance);
  }
  return { convexity: cosineSum / part.size, radius };
}
