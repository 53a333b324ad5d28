// The published decoders need Node's `Buffer`, and none bounds its output or keeps the blocks before a cut.
import { InputError } from '../../data/errors';
import { concatBytes, range } from '../../data/lists';

const BLOCK_MAGIC = [0x314159, 0x265359];
const END_MAGIC = [0x177245, 0x385090];
const MAX_CODE_LENGTH = 20;
const SYMBOLS_PER_SELECTOR = 50;
const CRC_TABLE = Int32Array.from(range(256), (byte) =>
  range(8).reduce((crc) => (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0), byte << 24),
);

/** A canonical Huffman code: how many codes have each length, and the symbols in the order of their codes. */
interface Code {
  counts: number[];
  symbols: number[];
}

class TruncationError extends Error {}

class BitReader {
  private offset = 0;
  private buffer = 0;
  private bitCount = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** At most 24 bits, the most significant first. */
  readBits(count: number): number {
    for (; this.bitCount < count; this.bitCount += 8) {
      if (this.offset === this.bytes.length) throw new TruncationError();
      this.buffer = (this.buffer << 8) | this.bytes[this.offset++];
    }
    this.bitCount -= count;
    return (this.buffer >>> this.bitCount) & ((1 << count) - 1);
  }

  readSymbol({ counts, symbols }: Code): number {
    for (let length = 1, rank = 0, first = 0; length <= MAX_CODE_LENGTH; first += counts[length++]) {
      rank = 2 * rank + this.readBits(1);
      if (rank < counts[length]) return symbols[first + rank];
      rank -= counts[length];
    }
    throw createError();
  }
}

/** Decodes a bzip2 stream of at most `maxSize` bytes. A truncated stream gives its whole blocks. */
export function decompressBzip2(input: Uint8Array, maxSize: number): Uint8Array {
  const reader = new BitReader(input);
  const blocks: Uint8Array[] = [];
  try {
    const [signature, level] = [reader.readBits(24), reader.readBits(8) - 0x30];
    if (signature !== 0x425a68 || level < 1 || level > 9) throw createError();
    const table = new Uint32Array(100_000 * level);
    for (let size = 0; ; size += blocks[blocks.length - 1].length) {
      const magic = [reader.readBits(24), reader.readBits(24)].join();
      if (magic === END_MAGIC.join()) break;
      if (magic !== BLOCK_MAGIC.join()) throw createError();
      blocks.push(readBlock(reader, table, maxSize - size));
    }
  } catch (error) {
    if (!(error instanceof TruncationError)) throw error;
  }
  return concatBytes(blocks);
}

function readBlock(reader: BitReader, table: Uint32Array, maxSize: number): Uint8Array {
  const checksum = (reader.readBits(16) << 16) | reader.readBits(16);
  const [isRandomized, origin] = [reader.readBits(1), reader.readBits(24)];
  const readFlags = (): number[] => range(16).filter(() => reader.readBits(1));
  const alphabet = Uint8Array.from(readFlags().flatMap((high) => readFlags().map((low) => 16 * high + low)));
  const length = readSymbols(reader, alphabet, readCodes(reader, alphabet.length + 2), table);
  if (isRandomized || origin >= length) throw createError();
  const bytes = expandRuns(invertTransform(table.subarray(0, length), origin), maxSize);
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ bytes[i]];
  if (~crc !== checksum) throw createError();
  return bytes;
}

/** The code of each group of symbols. */
function readCodes(reader: BitReader, symbolCount: number): Code[] {
  const order = range(reader.readBits(3));
  const selectors = range(reader.readBits(15)).map(() => {
    let rank = 0;
    while (reader.readBits(1)) rank++;
    if (rank >= order.length) throw createError();
    order.unshift(...order.splice(rank, 1));
    return order[0];
  });
  const codes = order.map((): Code => {
    let length = reader.readBits(5);
    const counts = Array(MAX_CODE_LENGTH + 1).fill(0);
    const lengths = range(symbolCount).map(() => {
      while (reader.readBits(1)) length += reader.readBits(1) ? -1 : 1;
      if (length < 1 || length > MAX_CODE_LENGTH) throw createError();
      counts[length]++;
      return length;
    });
    return { counts, symbols: range(symbolCount).sort((a, b) => lengths[a] - lengths[b]) };
  });
  return selectors.map((selector) => codes[selector]);
}

/** Undoes the run-length and move-to-front coding into `table`, and returns the byte count. */
function readSymbols(reader: BitReader, alphabet: Uint8Array, codes: Code[], table: Uint32Array): number {
  let [length, runWeight] = [0, 1];
  for (const code of codes) {
    for (let i = 0; i < SYMBOLS_PER_SELECTOR; i++) {
      const symbol = reader.readSymbol(code);
      if (symbol > alphabet.length) return length;
      // Symbols 0 and 1 are the digits of a run's length, in bijective base 2.
      const count = symbol < 2 ? runWeight * (symbol + 1) : 1;
      runWeight = symbol < 2 ? 2 * runWeight : 1;
      const byte = alphabet[Math.max(0, symbol - 1)];
      for (let rank = symbol - 1; rank > 0; rank--) alphabet[rank] = alphabet[rank - 1];
      alphabet[0] = byte;
      if (length + count > table.length) throw createError();
      for (const end = length + count; length < end; length++) table[length] = byte;
    }
  }
  throw createError();
}

/** Inverts the Burrows-Wheeler transform of the bytes in `table`, whose upper bits it uses for the permutation. */
function invertTransform(table: Uint32Array, origin: number): Uint8Array {
  const starts = new Uint32Array(257);
  for (let i = 0; i < table.length; i++) starts[table[i] + 1]++;
  for (let byte = 1; byte < starts.length; byte++) starts[byte] += starts[byte - 1];
  for (let i = 0; i < table.length; i++) table[starts[table[i] & 255]++] |= i << 8;
  const bytes = new Uint8Array(table.length);
  for (let i = 0, entry = table[origin]; i < bytes.length; i++) {
    entry = table[entry >>> 8];
    bytes[i] = entry;
  }
  return bytes;
}

/** After four equal bytes, the next one counts further repeats. */
function expandRuns(bytes: Uint8Array, maxSize: number): Uint8Array {
  const expand = (output?: Uint8Array): number => {
    let size = 0;
    for (let i = 0, runLength = 0; i < bytes.length; i++) {
      if (runLength === 4) {
        output?.fill(bytes[i - 1], size, size + bytes[i]);
        size += bytes[i];
        runLength = 0;
        continue;
      }
      runLength = runLength > 0 && bytes[i] === bytes[i - 1] ? runLength + 1 : 1;
      if (output) output[size] = bytes[i];
      size++;
    }
    return size;
  };
  const size = expand();
  if (size > maxSize) throw createError();
  const output = new Uint8Array(size);
  expand(output);
  return output;
}

function createError(): InputError {
  return new InputError('has damaged bzip2 data');
}
