// A glossy shelf gives no depth of its own. It mirrors the objects on it, so each seems to continue below its base.
import { dot } from '../../data/framing';
import { range, sum } from '../../data/lists';
import { type Cell, type CellGrid, findMinimum } from './cells';

/** In log brightness, between a cell and its mirror image. */
const MIN_DIMMING = 0.15;
/** Of the cells below the base. */
const MIN_DIMMED_FRACTION = 0.8;
/** Of the part's cells. */
const MIN_REFLECTED_FRACTION = 0.1;
/** Of the base in the image, in rows per column. */
const SLOPES = range(17).map((i) => (i - 8) / 10);

/** If `part` rests on nothing, and below a sharp straight line is a dimmer copy of itself, removes that copy. */
export function removeReflection(grid: CellGrid, part: Set<Cell>): Set<Cell> {
  const columns = Map.groupBy(part, ({ column }) => column);
  const bottom = [...columns.values()].map((cells) => findMinimum(cells, ({ row }) => -row) as Cell);
  const resting = bottom.filter((cell) =>
    grid.getAdjacent(cell, 2).some((other) => other.row > cell.row && !part.has(other)),
  );
  if (2 * resting.length >= bottom.length) return part;

  const lookup = new Map(
    [...columns].map(([column, cells]) => [column, new Map(cells.map((cell) => [cell.row, cell]))]),
  );
  const middle = sum(columns.keys()) / columns.size;
  const lines = [...new Set(part.values().map(({ row }) => row))].flatMap((row) =>
    SLOPES.map((slope) => (column: number) => Math.round(row + slope * (column - middle))),
  );
  const isMirrored = (column: number, row: number, baseRow: number): boolean => {
    const [below, above] = [row, 2 * baseRow - row].map((each) => lookup.get(column)?.get(each)?.color);
    if (!below || !above || above[0] - below[0] < MIN_DIMMING) return false;
    // A reflection keeps the hue, and is at most as saturated.
    const [dim, bright] = [below.with(0, 0), above.with(0, 0)];
    return dot(dim, dim) < dot(dim, bright) + 0.1;
  };
  const countSteps = (getRow: (column: number) => number): number =>
    [...columns.keys()].filter((column) => isMirrored(column, getRow(column) + 1, getRow(column))).length;
  const cells = [...part];
  const candidates = lines.filter((getRow) => {
    if (2 * countSteps(getRow) < columns.size) return false;
    const below = cells.filter(({ column, row }) => row > getRow(column));
    const mirrored = below.filter(({ column, row }) => isMirrored(column, row, getRow(column)));
    return below.length > MIN_REFLECTED_FRACTION * part.size && mirrored.length > MIN_DIMMED_FRACTION * below.length;
  });
  const base = findMinimum(candidates, (getRow) => -countSteps(getRow));
  return base ? new Set(cells.filter(({ column, row }) => row <= base(column))) : part;
}
