import { InputError } from '../../data/errors';

const [TAB, LF, CR, SPACE, QUOTE, HASH, PLUS, COMMA, MINUS, POINT, SLASH, ZERO] = [...'\t\n\r "#+,-./0'].map(
  (character) => character.charCodeAt(0),
);
/** Doubles hold these and numbers of this many digits exactly, so their quotient is correctly rounded. */
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** Missing values as C, Visual C, NumPy, R and spreadsheets write them. */
const NOT_FINITE = /^[+-]?(nan(\(.*\))?|inf(inity)?|1\.#\w+|#?n\/?a|null|none|)$/i;
const MAX_CELL_LENGTH = 400;
const decoder = new TextDecoder();

/** Iterates over the lines and cells of text as bytes, since a large cloud is longer than a string can be. */
export class Scanner {
  /** Counted from 1. */
  line = 1;
  private offset = 0;
  private start = 0;
  private end = 0;
  /** A separator is always followed by a cell, which may be empty. */
  private followsSeparator = false;
  private readonly separator: number;

  /** Without a separator, whitespace delimits the cells. */
  constructor(
    private readonly bytes: Uint8Array,
    start = 0,
    separator = '',
  ) {
    this.separator = separator ? separator.charCodeAt(0) : -1;
    while (this.offset < start) this.skipLine();
  }

  /** Moves to the first line from the current offset that is neither empty nor a comment. */
  nextLine(): boolean {
    const { bytes, separator } = this;
    while (this.offset < bytes.length) {
      let offset = this.offset;
      while (
        offset < bytes.length &&
        (this.isWhitespace(bytes[offset]) || bytes[offset] === separator || bytes[offset] === QUOTE)
      )
        offset++;
      const isComment = bytes[offset] === HASH && bytes[offset + 2] !== 0x2f;
      if (!this.endsLine(offset) && !isComment) return true;
      this.skipLine();
    }
    return false;
  }

  /** Moves to the next cell, unless the line has ended. */
  nextCell(): boolean {
    const { bytes, separator } = this;
    let offset = this.skipWhitespace(this.offset);
    if (this.endsLine(offset) && !this.followsSeparator) return false;
    const quoted = bytes[offset] === QUOTE;
    this.start = quoted ? ++offset : offset;
    if (quoted) while (bytes[offset] !== QUOTE && !this.endsLine(offset)) offset++;
    else if (separator < 0) while (bytes[offset] > SPACE) offset++;
    else while (bytes[offset] !== separator && !this.endsLine(offset)) offset++;
    this.end = offset;
    offset = this.skipWhitespace(quoted && bytes[offset] === QUOTE ? offset + 1 : offset);
    this.followsSeparator = bytes[offset] === separator;
    this.offset = this.followsSeparator ? offset + 1 : offset;
    return true;
  }

  /** The remaining cells of the line. */
  readCells(): string[] {
    const cells: string[] = [];
    while (this.nextCell()) cells.push(this.readText());
    return cells;
  }

  readText(): string {
    return decoder.decode(this.bytes.subarray(this.start, Math.min(this.end, this.start + MAX_CELL_LENGTH))).trim();
  }

  /** The cell's value. Its decimal mark is a point or a comma. */
  readNumber(): number {
    const { bytes, start, end } = this;
    const first = bytes[start] === MINUS || bytes[start] === PLUS ? start + 1 : start;
    let digits = 0;
    let decimalOffset = -1;
    let offset = first;
    for (; offset < end; offset++) {
      const digit = bytes[offset] - ZERO;
      if (digit >= 0 && digit <= 9) digits = 10 * digits + digit;
      else if (decimalOffset < 0 && (bytes[offset] === POINT || bytes[offset] === COMMA)) decimalOffset = offset;
      else break;
    }
    if (offset === end && end - first > (decimalOffset < 0 ? 0 : 1) && end - first < POWERS_OF_TEN.length)
      return (
        (bytes[start] === MINUS ? -digits : digits) / POWERS_OF_TEN[decimalOffset < 0 ? 0 : end - decimalOffset - 1]
      );
    const value = parseNumber(this.readText());
    if (value !== undefined) return value;
    throw new InputError(`its line ${this.line} has "${this.readText().slice(0, 20)}" where a number should be`);
  }

  /** The text up to the end of the line, without the whitespace around it. */
  readRestOfLine(): string {
    this.start = this.offset;
    while (!this.endsLine(this.offset)) this.offset++;
    this.end = this.offset;
    return this.readText();
  }

  /** Whether the cell is `keyword`, in any letter case. */
  isKeyword(keyword: string): boolean {
    if (this.end - this.start !== keyword.length) return false;
    for (let i = 0; i < keyword.length; i++)
      if ((this.bytes[this.start + i] | SPACE) !== (keyword.charCodeAt(i) | SPACE)) return false;
    return true;
  }

  startsComment(): boolean {
    return this.bytes[this.start] === HASH;
  }

  /** Reads a cell such as `7/-2/3` or `7//3` into the first three of `values`. An omitted integer is 0. */
  readSlashedIntegers(values: Float64Array): void {
    values[0] = values[1] = values[2] = 0;
    for (let offset = this.start, field = 0, sign = 1; offset < this.end; offset++) {
      const byte = this.bytes[offset];
      if (byte >= ZERO && byte <= ZERO + 9) values[field] = 10 * values[field] + sign * (byte - ZERO);
      else if (byte === MINUS) sign = -1;
      else if (byte === SLASH && field++ < 2) sign = 1;
      else throw new InputError(`its line ${this.line} has "${this.readText().slice(0, 20)}" where indices should be`);
    }
  }

  /** Whether the cell holds only digits, with an optional minus sign. */
  isInteger(): boolean {
    const { bytes, start, end } = this;
    let offset = bytes[start] === MINUS ? start + 1 : start;
    while (offset < end && bytes[offset] >= ZERO && bytes[offset] <= ZERO + 9) offset++;
    return offset === end;
  }

  /** An upper bound on the remaining lines that hold `cells` cells. */
  countMaxLines(cells: number): number {
    const { bytes } = this;
    let lines = 1;
    for (let offset = this.offset; offset < bytes.length; offset++) {
      if (bytes[offset] === LF || (bytes[offset] === CR && bytes[offset + 1] !== LF)) lines++;
    }
    return Math.min(lines, Math.ceil((bytes.length - this.offset) / cells));
  }

  skipLine(): void {
    const { bytes } = this;
    while (!this.endsLine(this.offset)) this.offset++;
    if (bytes[this.offset] === CR) this.offset++;
    if (bytes[this.offset] === LF) this.offset++;
    this.followsSeparator = false;
    this.line++;
  }

  private skipWhitespace(from: number): number {
    let offset = from;
    while (this.isWhitespace(this.bytes[offset])) offset++;
    return offset;
  }

  private isWhitespace(byte: number): boolean {
    return byte <= SPACE && byte !== LF && byte !== CR && (byte !== TAB || this.separator !== TAB);
  }

  private endsLine(offset: number): boolean {
    return offset >= this.bytes.length || this.bytes[offset] === LF || this.bytes[offset] === CR;
  }
}

/** NaN for a missing value, and undefined for text that is not a number. */
export function parseNumber(cell: string): number | undefined {
  const text = cell.replace(',', '.').replace('\u2212', '-');
  if (DECIMAL.test(text)) return Number(text);
  return NOT_FINITE.test(text) ? Number.NaN : undefined;
}
