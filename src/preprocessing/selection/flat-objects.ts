import { createVec3 } from '../../data/cloud';
import { computeSquaredDistance } from '../../data/framing';
import { computeQuantile } from '../../data/lists';
import type { Cell, CellGrid } from './cells';
import { computeHeight, type Support } from './supports';

/** A flat object's colour differs from the support's by more than the minimum, and than a multiple of its median spread. */
const COLOR_DISTANCE = { min: 0.35, spreads: 2.5 };
/** In tolerances of the support. */
const MAX_HEIGHT = 3;

/** The cells that lie on `support` or just above it, and differ from it in colour. A cable or a seam is too thin to count. */
export function findFlatCells(grid: CellGrid, support: Support): Set<Cell> {
  const colors = [...support.cells].map(({ color }) => color);
  const median = createVec3((channel) =>
    computeQuantile(
      colors.map((color) => color[channel]),
      0.5,
    ),
  );
  const spread = Math.sqrt(
    computeQuantile(
      colors.map((color) => computeSquaredDistance(color, median)),
      0.5,
    ),
  );
  const threshold = Math.max(COLOR_DISTANCE.min, COLOR_DISTANCE.spreads * spread);
  const hasDistinctColor = ({ color }: Cell): boolean => computeSquaredDistance(color, median) > threshold ** 2;
  const isFlat = (cell: Cell): boolean => {
    if (!hasDistinctColor(cell) || Math.abs(computeHeight(support, cell)) > MAX_HEIGHT * support.tolerance)
      return false;
    const neighbours = grid.getAdjacent(cell, 2);
    return 2 * neighbours.filter(hasDistinctColor).length > neighbours.length;
  };
  return new Set(grid.cells.filter(isFlat));
}

/** Adds the cells that `region` encloses in both their row and their column: print of the support's colour. */
export function fillRegion(grid: CellGrid, region: Set<Cell>): Set<Cell> {
  const [rows, columns] = [Map.groupBy(region, ({ row }) => row), Map.groupBy(region, ({ column }) => column)];
  const isBetween = (cell: Cell, axis: 'row' | 'column', line: Cell[] = []): boolean =>
    line.some((other) => other[axis] < cell[axis]) && line.some((other) => other[axis] > cell[axis]);
  return grid.floodFill(
    region,
    (cell) => isBetween(cell, 'column', rows.get(cell.row)) && isBetween(cell, 'row', columns.get(cell.column)),
  );
}
