import Papa from 'papaparse';
import { dirname, isAbsolute, join, normalize } from 'pathe';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_TABLE_BYTES } from '../../data/limits';
import { CAMERA_PRESETS } from '../cameras/presets';
import { isPointTable } from '../clouds/xyz';
import { parsePoseColumns } from './camera-poses';
import { type Entry, getMainPath } from './entry';
import { getViewName, normalizeLabel, unifySpellings } from './names';
import { parseSplitName } from './splits';

const SEPARATORS = [',', ';', '\t', '|'];

/** The table does not list views, as opposed to listing them with errors. */
export class NotADatasetError extends InputError {}

/** The table lists points. */
export class PointTableError extends NotADatasetError {}

/** Reads a table with the columns `cloud` (or `depth`, with or without `color`), `object` (or `place`), and optionally `category`, `split` and `m00` to `m33`. */
export function parseTable(bytes: Uint8Array, path: string): Entry[] {
  if (isPointTable(bytes)) throw new PointTableError('is a point cloud, not a table of clouds or frames');
  assertWithinLimit(MAX_TABLE_BYTES, bytes.length, 'bytes');
  const { header, rows, firstLine } = findTable(new TextDecoder().decode(bytes));
  if (header.includes('object') && header.includes('place'))
    throw new InputError('has both an object and a place column: keep one');
  const domain = header.includes('object') ? 'objects' : 'places';
  const resolvePath = (cell: string): string => (isAbsolute(cell) ? normalize(cell) : join(dirname(path), cell));
  const entries: Entry[] = [];
  for (const [i, cells] of rows.entries()) {
    if (cells.every((cell) => cell === '')) continue;
    const line = `line ${firstLine + i}`;
    if (cells.slice(header.length).some(Boolean)) throw new InputError(`${line} has more cells than the header`);
    if (cells.some((cell) => cell.includes('\ufffd')))
      throw new InputError(`${line} is not UTF-8: save the table as CSV UTF-8`);
    if (cells.some((cell) => cell.includes('\n')))
      throw new InputError(`${line} has a quotation mark that is not closed on it`);
    const getCell = (column: string): string | undefined => cells[header.indexOf(column)] || undefined;
    const requireCell = (column: string): string => {
      const cell = getCell(column);
      if (!cell) throw new InputError(`${line} has no ${column}`);
      return cell;
    };

    const [mask, camera = 'camera.json', splitName] = ['mask', 'camera', 'split'].map(getCell);
    const files = header.includes('cloud')
      ? { cloud: resolvePath(requireCell('cloud')) }
      : {
          color: header.includes('color') ? resolvePath(requireCell('color')) : undefined,
          depth: resolvePath(requireCell('depth')),
          mask: mask && resolvePath(mask),
          camera: CAMERA_PRESETS.has(camera.toLowerCase()) ? camera : resolvePath(camera),
        };
    const split = parseSplitName(splitName);
    if (splitName && !split)
      throw new InputError(`${line} has the split "${splitName}", which is not gallery or query`);
    if (entries.length > 0 && !split !== !entries[0].split)
      throw new InputError(`${line}: give every row a split, or none`);
    const object = normalizeLabel(requireCell(domain === 'objects' ? 'object' : 'place'));
    const cameraPose = domain === 'places' ? parsePoseColumns(getCell, line) : undefined;
    entries.push({
      name: getViewName(getMainPath({ files })),
      files,
      object,
      category: normalizeLabel(getCell('category') ?? object),
      uncategorized: !getCell('category'),
      domain,
      split,
      ...(cameraPose && { cameraPose }),
    });
  }
  if (entries.length === 0) throw new InputError('has no rows below its header');
  return unifySpellings(entries);
}

/** The header is the first row that names the columns, under whichever separator makes it do so. */
function findTable(text: string): { header: string[]; rows: string[][]; firstLine: number } {
  if (text.trim() === '') throw new InputError('is empty');
  for (const delimiter of SEPARATORS) {
    const { data } = Papa.parse<string[]>(text.replace(/\r\n?/g, '\n'), {
      delimiter,
      transform: (cell) => cell.trim(),
    });
    const normalizeHeader = (cells: string[]): string[] =>
      cells.map((cell) => cell.toLowerCase().replace('colour', 'color'));
    const headerIndex = data.findIndex((cells) => isHeader(normalizeHeader(cells)));
    if (headerIndex >= 0)
      return {
        header: normalizeHeader(data[headerIndex]),
        rows: data.slice(headerIndex + 1),
        firstLine: headerIndex + 2,
      };
  }
  throw new NotADatasetError(
    'has no header row with the columns cloud and object, or color, depth and place, in UTF-8',
  );
}

function isHeader(cells: string[]): boolean {
  return (cells.includes('object') || cells.includes('place')) && (cells.includes('cloud') || cells.includes('depth'));
}
