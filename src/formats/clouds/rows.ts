import { type Column, createDataView, type Field, PACKED_COLOR, USED_FIELDS } from './columns';
import type { Scanner } from './scanner';

const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

/** Collects the used fields of points that must be read sequentially. */
export class RowBuffer {
  readonly columns: Column[];
  private readonly values: Float64Array;
  /** For each field, its index in a row, or -1. */
  private readonly columnIndices: number[];
  private readonly packedColorIndex: number;

  constructor(
    private readonly fields: Field[],
    capacity: number,
    usedNames = USED_FIELDS,
  ) {
    const used = usedNames.flatMap((usedName) => fields.find(({ name }) => name === usedName) ?? []);
    this.columnIndices = fields.map((field) => used.indexOf(field));
    this.packedColorIndex = fields.findIndex(({ name }) => PACKED_COLOR.includes(name));
    this.values = new Float64Array(used.length * capacity);
    const layout = { view: createDataView(this.values), stride: 8 * used.length, storedAs: 'F8' } as const;
    this.columns = used.map(({ name, type }, index) => ({ name, type, ...layout, start: 8 * index }));
  }

  setValue(point: number, field: number, value: number): void {
    if (this.columnIndices[field] >= 0) this.values[point * this.columns.length + this.columnIndices[field]] = value;
  }

  /** Reads a field's value from the scanner's cell. */
  scanCell(point: number, field: number, scanner: Scanner): void {
    if (!(this.columnIndices[field] >= 0)) return;
    const value = scanner.readNumber();
    // Since PCL 1.8, colour is written as an integer even where the header calls it a float.
    const isFloatColor =
      field === this.packedColorIndex &&
      this.fields[field].type[0] === 'F' &&
      !(scanner.isInteger() && Math.abs(value) < 2 ** 32);
    float[0] = value;
    this.setValue(point, field, isFloatColor ? bits[0] : value);
  }

  /** Reads a point from the scanner's line, and returns its cell count without trailing empty cells. */
  scanLine(point: number, scanner: Scanner): number {
    let cells = 0;
    while (scanner.nextCell())
      if (cells < this.fields.length || scanner.readText()) this.scanCell(point, cells++, scanner);
    return cells;
  }
}
