// Cuts out the object at one pixel of a frame. This is region growing, once for a taught view, so it runs on the host.
import { InputError } from '../../data/errors';
import { type Frame, findValidPixels, getPixelColor, unprojectPixels } from '../../data/frame';
import { computeSquaredDistance, getVec3 } from '../../data/framing';
import type { Source } from '../../data/source';
import { type Cell, CellGrid, computeArea, convertColor, findMinimum, isSameDepth } from './cells';
import { fillRegion, findFlatCells } from './flat-objects';
import { splitIntoParts } from './parts';
import { removeReflection } from './reflection';
import { computeHeight, findSupports } from './supports';

/** In metres. Nothing further from the pixel's point belongs to the object. */
const MAX_RADIUS = 0.6;
/** In metres. How far the object's nearest point may lie from the pixel's ray, if the pixel has depth, and if not. */
const MAX_SEED_DISTANCE = { withDepth: 0.012, withoutDepth: 0.04 };
/** In metres for each unit of colour distance. Of two objects beside a pixel without depth, it prefers that of its colour. */
const COLOR_WEIGHT = 0.01;
/** In square metres. */
const MIN_AREA = 0.0004;
/** In tolerances of the support. A part with half its cells below this height is only the top of a flat object. */
const FLAT_HEIGHT = 1.5;

/** The frame, with a mask of the object at column `x` and row `y`. */
export function selectObject(frame: Source, [x, y]: [number, number]): Frame {
  if (frame.kind !== 'frame') throw new InputError('is a cloud, but a pixel selects a thing only in a frame');
  const { width, height, depth, camera } = frame;
  if (x < 0 || y < 0 || x >= width || y >= height)
    throw new InputError(`has no pixel ${x},${y}: it is ${width} × ${height}, and counts from 0,0`);
  const pixels = findValidPixels(frame);
  const positions = unprojectPixels(frame, pixels);
  const getPixelDistance = (column: number, row: number): number => Math.sqrt((column - x) ** 2 + (row - y) ** 2);
  const nearest = findMinimum(pixels.keys(), (i) => getPixelDistance(pixels[i] % width, Math.floor(pixels[i] / width)));
  const centre = getVec3(positions, nearest ?? 0);
  const grid = new CellGrid(frame, positions, centre, MAX_RADIUS);

  const color = convertColor(getPixelColor(frame, y * width + x));
  const getDistance = ({ column, row }: Cell): number =>
    (getPixelDistance((column + 0.5) * grid.stride, (row + 0.5) * grid.stride) * centre[2]) / Math.abs(camera.fx);
  const hasDepth = depth[y * width + x] > 0;
  const maxDistance = hasDepth ? MAX_SEED_DISTANCE.withDepth : MAX_SEED_DISTANCE.withoutDepth;
  const getMismatch = (cell: Cell): number =>
    hasDepth
      ? Math.abs(cell.position[2] - centre[2])
      : COLOR_WEIGHT * Math.sqrt(computeSquaredDistance(cell.color, color));
  const region = selectRegion(grid, (cells) =>
    findMinimum(
      cells.filter((cell) => getDistance(cell) < maxDistance),
      (cell) => getDistance(cell) + getMismatch(cell),
    ),
  );
  if (computeArea(region) < MIN_AREA) {
    const reason = hasDepth
      ? 'nothing there stands out from its surroundings'
      : 'it has no depth, nor has a thing near it';
    throw new InputError(`shows no thing at the pixel ${x},${y}: ${reason}`);
  }
  const mask = new Uint8Array(depth.length).map((_, pixel) => {
    const cell = grid.getCell(pixel);
    if (!cell || !region.has(cell) || frame.mask?.[pixel] === 0) return 0;
    return Number(depth[pixel] === 0 || isSameDepth(depth[pixel] / camera.depthScale, cell.position[2]));
  });
  return { ...frame, mask };
}

/** An object that rises from its support is cut out by shape, and a flat one by colour. */
function selectRegion(grid: CellGrid, findSeed: (cells: Cell[]) => Cell | undefined): Set<Cell> {
  const supports = findSupports(grid);
  const foreground = new Set(grid.cells.filter((cell) => !supports.some(({ cells }) => cells.has(cell))));
  const parts = splitIntoParts(grid, foreground);
  const partSeed = findSeed([...parts.keys()]);
  const part = (partSeed && parts.get(partSeed)) ?? new Set<Cell>();
  const cells = partSeed ? [...part] : [findSeed(grid.cells) ?? []].flat();
  const support = supports.find((plane) => {
    const low = cells.filter((cell) => Math.abs(computeHeight(plane, cell)) < FLAT_HEIGHT * plane.tolerance);
    return 2 * low.length > cells.length;
  });
  if (!support) return removeReflection(grid, part);
  const flatCells = findFlatCells(grid, support);
  const flatSeed = findSeed([...flatCells]);
  return flatSeed ? fillRegion(grid, grid.floodFill([flatSeed], (cell) => flatCells.has(cell)).union(part)) : part;
}
