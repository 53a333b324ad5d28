import { InputError } from '../../data/errors';
import type { Field, NumberType } from './columns';
import { readHeaderLines } from './header';

const ENCODINGS = ['ascii', 'binary_little_endian', 'binary_big_endian'] as const;
const TYPE_NAMES: [NumberType, ...string[]][] = [
  ['I1', 'char', 'int8'],
  ['U1', 'uchar', 'uint8'],
  ['I2', 'short', 'int16'],
  ['U2', 'ushort', 'uint16'],
  ['I4', 'int', 'int32'],
  ['U4', 'uint', 'uint32'],
  ['I8', 'int64'],
  ['U8', 'uint64'],
  ['F4', 'float', 'float32'],
  ['F8', 'double', 'float64'],
];

interface Property extends Field {
  /** A list starts with its length, in this type. */
  lengthType?: NumberType;
}

export interface Element {
  name: string;
  count: number;
  properties: Property[];
}

export interface PlyHeader {
  encoding: (typeof ENCODINGS)[number];
  elements: Element[];
  /** The offset of the data. */
  length: number;
}

export function parsePlyHeader(bytes: Uint8Array): PlyHeader {
  const { lines: words, length } = readHeaderLines(bytes, 'end_header');
  const lines = words.map((line) => line.map((word) => word.toLowerCase()));
  if (lines.at(-1)?.[0] !== 'end_header') throw new InputError('is truncated: its header has no end_header line');
  const format = lines.find(([key]) => key === 'format')?.[1];
  const encoding = ENCODINGS.find((known) => known === format);
  if (!encoding) throw new InputError(`has no format line with one of ${ENCODINGS.join(', ')}`);

  const elements: Element[] = [];
  for (const [key, ...values] of lines) {
    if (key === 'element') {
      const [name, count = ''] = values;
      if (!/^\d+$/.test(count)) throw new InputError(`its element ${name} lacks a whole number`);
      elements.push({ name, count: Number(count), properties: [] });
    } else if (key === 'property') {
      const property =
        values[0] === 'list'
          ? { name: `${values[3]} list`, lengthType: parseTypeName(values[1]), type: parseTypeName(values[2]) }
          : { name: values[1], type: parseTypeName(values[0]) };
      elements.at(-1)?.properties.push(property);
    }
  }
  return { encoding, elements, length };
}

function parseTypeName(name = ''): NumberType {
  const type = TYPE_NAMES.find((names) => names.includes(name))?.[0];
  if (!type) throw new InputError(`has a property of the unknown type "${name.slice(0, 20)}"`);
  return type;
}
