// SVG paths in the pixel coordinates of a camera's image.
import { createVec3, type Vec3 } from '../../data/cloud';
import { type Lens, projectRay } from '../../data/frame';
import { range, sum } from '../../data/lists';
import type { Box, PixelRectangle } from '../../data/regions';

/** An outline follows cells, about so many across an object, which bridge the gaps in its depth. */
const OUTLINE_CELL_COUNT = 60;

export function projectPoint(lens: Lens, [x, y, z]: Vec3): [column: number, row: number] {
  return projectRay(lens, x / z, y / z);
}

/** The twelve edges. Undefined if a corner lies behind the camera. */
export function createBoxPath({ center, axes, size }: Box, lens: Lens): string | undefined {
  const corners = range(8).map((corner) =>
    createVec3((c) => center[c] + sum(axes.map((axis, a) => (((corner >> a) & 1) - 0.5) * size[a] * axis[c]))),
  );
  if (corners.some(([, , z]) => z <= 0)) return undefined;
  const pixels = corners.map((corner) => projectPoint(lens, corner));
  return range(8)
    .flatMap((corner) => [1, 2, 4].flatMap((bit) => (corner & bit ? [] : `M${pixels[corner]}L${pixels[corner | bit]}`)))
    .join('');
}

/** The outer boundary of the pixels of `label`, which lie within `rectangle`. Holes get no boundary. */
export function createOutlinePath(
  pixelLabels: Int32Array,
  width: number,
  label: number,
  rectangle: PixelRectangle,
): string {
  const [left, top, w, h] = rectangle;
  const cellSide = Math.ceil(Math.max(w, h) / OUTLINE_CELL_COUNT);
  // A border of empty cells connects the exterior.
  const [columnCount, rowCount] = [w, h].map((length) => Math.ceil(length / cellSide) + 2);
  const isFilled = new Uint8Array(columnCount * rowCount);
  for (let y = 0; y < h; y++)
    for (let x = 0; x < w; x++)
      if (pixelLabels[(top + y) * width + left + x] === label)
        isFilled[(Math.floor(y / cellSide) + 1) * columnCount + Math.floor(x / cellSide) + 1] = 1;

  const edges: string[] = [];
  const exterior = new Set([0]);
  for (const cell of exterior) {
    const [column, row] = [cell % columnCount, Math.floor(cell / columnCount)];
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      const neighbour = cell + dy * columnCount + dx;
      if (isFilled[neighbour] === 0) exterior.add(neighbour);
      if (isFilled[neighbour] !== 1) continue;
      const [x, y] = [left + (column - Number(dx < 1)) * cellSide, top + (row - Number(dy < 1)) * cellSide];
      edges.push(`M${x - 0.5},${y - 0.5}${dx === 0 ? 'h' : 'v'}${cellSide}`);
    }
  }
  return edges.join('');
}
