import type { Vec3 } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_POINTS } from '../../data/limits';
import { sum } from '../../data/lists';
import { type Field, NUMBER_TYPES } from './columns';
import { readHeaderLines } from './header';
import type { Quaternion } from './orientation';
import { parseNumber } from './scanner';

const ENCODINGS = ['ascii', 'binary', 'binary_compressed'] as const;
const MAX_VALUES_PER_POINT = 65_536;

interface PcdField extends Field {
  count: number;
}

export interface PcdHeader {
  fields: PcdField[];
  width: number;
  height: number;
  points: number;
  sensor: Vec3;
  orientation?: Quaternion;
  encoding: (typeof ENCODINGS)[number];
  /** The offset of the data. */
  length: number;
}

export function parsePcdHeader(bytes: Uint8Array): PcdHeader {
  const { lines: words, length } = readHeaderLines(bytes, 'data');
  const lines = new Map(words.map(([key, ...values]) => [key.toUpperCase(), values]));
  const names = lines.get('FIELDS') ?? lines.get('COLUMNS');
  if (!names) throw new InputError('is not a PCD point cloud: it has no FIELDS line');
  const data = lines.get('DATA')?.[0];
  if (!data) throw new InputError('is truncated: its header ends before the DATA line');
  const encoding = ENCODINGS.find((known) => known === data.toLowerCase());
  if (!encoding) throw new InputError(`has DATA ${data}, which is none of ${ENCODINGS.join(', ')}`);

  const readInteger = (key: string, index = 0): number | undefined => {
    const values = lines.get(key);
    if (values && !/^\d+$/.test(values[index] ?? '')) throw new InputError(`its ${key} line lacks a whole number`);
    return values && Number(values[index]);
  };
  const fields = names.map((name, i): PcdField => {
    const size = readInteger('SIZE', i) ?? 4;
    const letter = (lines.get('TYPE')?.[i] ?? 'F').toUpperCase();
    const type = NUMBER_TYPES.find((known) => known === letter + size);
    if (!type) throw new InputError(`its field ${name} has the unknown type ${letter} of size ${size}`);
    return { name: name.toLowerCase(), type, count: readInteger('COUNT', i) ?? 1 };
  });

  assertWithinLimit(MAX_VALUES_PER_POINT, sum(fields.map(({ count }) => count)), 'values in a point');

  const width = readInteger('WIDTH') ?? 0;
  const height = readInteger('HEIGHT') ?? 1;
  const points = readInteger('POINTS') ?? width * height;
  assertWithinLimit(MAX_POINTS, points, 'points');
  const [x, y, z, ...rotation] = lines.get('VIEWPOINT')?.map((word) => parseNumber(word) ?? Number.NaN) ?? [0, 0, 0];
  if (!Number.isFinite(x + y + z)) throw new InputError('its VIEWPOINT line does not start with three numbers');
  const orientation = rotation.length === 4 && rotation.every(Number.isFinite) ? rotation : undefined;
  const shape = width * height === points ? { width, height } : { width: points, height: 1 };
  return {
    fields: fields.filter(({ count }) => count > 0),
    ...shape,
    points,
    sensor: [x, y, z],
    orientation,
    encoding,
    length,
  };
}
