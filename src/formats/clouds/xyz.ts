import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_POINTS } from '../../data/limits';
import { range } from '../../data/lists';
import { type CloudFile, createCloudFromColumns, type Field, USED_FIELDS } from './columns';
import { RowBuffer } from './rows';
import { parseNumber, Scanner } from './scanner';

const HEAD_BYTES = 32_768;
/** Titles, comments, a count of points and a header may come first. */
const MAX_PREAMBLE_LINES = 50;
/** Whitespace comes before the comma, which may be a decimal mark. */
const SEPARATORS = [';', '\t', '|', '', ','];

interface Layout {
  separator: string;
  /** The line of the first point. */
  line: number;
  preamble: string[][];
  /** The first points. */
  sample: string[][];
}

/** Whether a table lists points, as opposed to files or other records that have a position. */
export function isPointTable(bytes: Uint8Array): boolean {
  const layout = detectLayout(bytes);
  if (!layout || layout.sample[0].some((cell) => /\.[a-z]{3,4}$/i.test(cell))) return false;
  return Boolean(findHeaderNames(layout)) || !hasOtherHeader(layout);
}

/** A point on each line, as in `.xyz`, `.pts` and `.csv` files. */
export function parseXyz(bytes: Uint8Array): CloudFile {
  const layout = detectLayout(bytes);
  if (!layout) throw new InputError('is not a PCD or PLY point cloud, nor UTF-8 text with x, y and z on each line');
  const names = findHeaderNames(layout) ?? inferColumnNames(layout);
  if (isTrajectory(names))
    throw new InputError('is a trajectory of poses, with the columns qx, qy, qz and qw, not a point cloud');
  const fields = names.map((name): Field => ({ name, type: 'F8' }));
  // Only separators show which cell is missing.
  const minCellCount = 1 + names.findLastIndex((name) => !layout.separator || USED_FIELDS.includes(name));

  const scanner = new Scanner(stripByteOrderMark(bytes), 0, layout.separator);
  while (scanner.nextLine() && scanner.line < layout.line) scanner.readCells();
  const capacity = scanner.countMaxLines(3);
  assertWithinLimit(MAX_POINTS, capacity - 1, 'lines');
  const rows = new RowBuffer(fields, capacity);
  let count = 0;
  while (scanner.nextLine()) {
    const cells = rows.scanLine(count, scanner);
    // Each scan of a PTS file starts with its count of points.
    if (cells === 1 && isPts(layout)) continue;
    count++;
    if (cells < minCellCount || cells > names.length)
      throw new InputError(`its line ${scanner.line} has ${cells} values, not ${names.length}`);
  }
  return { cloud: createCloudFromColumns(rows.columns, count), width: count, height: 1 };
}

export function stripByteOrderMark(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(bytes[0] === 0xef && bytes[1] === 0xbb ? 3 : 0);
}

/** Uses the separator that gives the earliest line of numbers. */
function detectLayout(bytes: Uint8Array): Layout | undefined {
  const head = stripByteOrderMark(bytes).subarray(0, HEAD_BYTES);
  if (head.includes(0)) return undefined;
  const layouts = SEPARATORS.flatMap((separator): Layout[] => {
    const scanner = new Scanner(head, 0, separator);
    const lines: { line: number; cells: string[] }[] = [];
    while (scanner.nextLine()) lines.push({ line: scanner.line, cells: scanner.readCells() });
    if (head.length === HEAD_BYTES && lines.length > 1) lines.pop();
    const rows = lines.map(({ cells }) => cells);
    const first = findFirstPointRow(rows.slice(0, MAX_PREAMBLE_LINES));
    if (first < 0) return [];
    const { line } = lines[first];
    const preamble = [...readCommentRows(head, line, separator), ...rows.slice(0, first)];
    return [{ separator, line, preamble, sample: rows.slice(first) }];
  });
  return layouts.sort((a, b) => a.line - b.line)[0];
}

function findFirstPointRow(rows: string[][]): number {
  const axes = rows.map(findAxisColumns).find(Boolean) ?? [0, 1, 2];
  const isNumber = (cell = ''): boolean => !/^$|,$/.test(cell) && parseNumber(cell) !== undefined;
  const numbers = rows.map((cells) => axes.filter((axis) => isNumber(cells[axis])).length);
  if (isIndexHeader(rows)) return 1;
  let first = numbers.indexOf(3);
  // A line that is nearly a point is a malformed point, not a title.
  while (first > 0 && numbers[first - 1] === 2 && rows[first - 1].length === rows[first].length) first--;
  return first;
}

/** Pandas names unnamed columns 0, 1, 2 and so on, after an empty cell if it writes a row index. */
function isIndexHeader([first = [], ...rest]: string[][]): boolean {
  const numbers = first.slice(first[0] === '' ? 1 : 0);
  const isSequence = numbers.length >= 3 && numbers.every((cell, i) => cell === String(i));
  return isSequence && rest.some((cells) => cells.some((cell) => cell.includes('.')));
}

/** NumPy writes its header as a comment. */
function readCommentRows(head: Uint8Array, line: number, separator: string): string[][] {
  const lines = new TextDecoder().decode(head).split(/\r\n?|\n/, line);
  return lines
    .filter((text) => text.startsWith('#'))
    .map((text) => text.replace(/^#\s*/, '').split(separator || /\s+/));
}

/** `//X`, `x (mm)`, `X [m]` and ParaView's `Points:0` are all `x`. */
function normalizeColumnNames(cells: string[]): string[] {
  return cells
    .filter((cell) => !/^([([]|\/\/$)/.test(cell))
    .map((cell) => cell.toLowerCase().replace(/^[/\s]+|[\s_]*([([].*)?$/g, ''))
    .map((name) => name.replace(/^points[:_]([012])$/, (_, axis) => 'xyz'[axis]));
}

function findAxisColumns(cells: string[]): number[] | undefined {
  const axes = [...'xyz'].map((axis) => normalizeColumnNames(cells).indexOf(axis));
  return axes.includes(-1) ? undefined : axes;
}

function findHeaderNames({ preamble }: Layout): string[] | undefined {
  const header = preamble.findLast(findAxisColumns);
  return header && normalizeColumnNames(header);
}

function isTrajectory(names: string[]): boolean {
  return [...'xyzw'].every((axis) => names.includes(`q${axis}`));
}

function isPts({ preamble }: Layout): boolean {
  return preamble.some((cells) => cells.length === 1 && /^\d+$/.test(cells[0]));
}

function hasOtherHeader({ preamble, sample }: Layout): boolean {
  const names = preamble.at(-1) ?? [];
  return names.length === sample[0].length && names.slice(1).every((name) => /^\p{L}/u.test(name));
}

/** After x, y and z may come an intensity, a colour and a normal, in any order. */
function inferColumnNames(layout: Layout): string[] {
  const { preamble, sample } = layout;
  if (preamble.at(-1)?.[0] === '' && isIndexHeader([...preamble.slice(-1), ...sample]))
    return ['', ...inferColumnNames({ ...layout, preamble: [], sample: sample.map((cells) => cells.slice(1)) })];
  const width = sample[0].length;
  if (hasOtherHeader(layout) && width > 3) throw new InputError('has a header row that names no x, y and z columns');
  const rows = sample.map((cells) => cells.map((cell) => (cell ? (parseNumber(cell) ?? -1) : -1)));
  const getTriples = (first: number): number[][] => rows.map((row) => row.slice(first, first + 3));
  const startColumns = range(Math.max(0, width - 5)).map((i) => 3 + i);
  const normals = startColumns.filter((first) => {
    const lengths = getTriples(first).map((triple) => Math.hypot(...triple));
    return lengths.some(Boolean) && lengths.every((length) => !length || Math.abs(length - 1) < 0.01);
  });
  const colors = startColumns.filter((first) => {
    const values = getTriples(first).flat();
    const maxValue = values.every(Number.isInteger) ? 65_535 : 1;
    return (
      values.every((value) => value >= 0 && value <= maxValue) &&
      normals.every((normal) => Math.abs(normal - first) > 2)
    );
  });
  // A PTS file has the intensity first. Alpha comes last, and is constant.
  const hasAlpha = rows.every((row) => row[colors[0] + 3] === rows[0][colors[0] + 3]);
  if (colors.length > 1 && !isPts(layout) && !hasAlpha)
    throw new InputError('has several columns that could be its colour: add a header row such as x y z i r g b');
  const color = isPts(layout) && colors.includes(4) ? 4 : colors[0];
  return range(width).map((column) => 'xyz'[column] ?? 'rgb'[column - color] ?? '');
}
