import { InputError } from '../data/errors';

const MAX_LINE_BYTES = 1024 * 1024;
const MAX_DEPTH = 32;
const LINE_FEED = 0x0a;

/**
 * Splits at line feeds only: `readline` also splits at U+2028, which JSON allows in a string. A line over the limit is
 * yielded as soon as it exceeds it, for `parseLine` to refuse, and the rest of it is discarded.
 */
export async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const parts: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const index = chunk.indexOf(LINE_FEED, start);
      const end = index < 0 ? chunk.length : index;
      if (byteCount <= MAX_LINE_BYTES) {
        parts.push(chunk.subarray(start, end));
        byteCount += end - start;
        if (index >= 0 || byteCount > MAX_LINE_BYTES) yield Buffer.concat(parts.splice(0));
      }
      if (index >= 0) byteCount = 0;
      start = end + 1;
    }
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

/** Returns undefined for a blank line. Numbers in `id` keep their source text, so none is rounded. */
export function parseLine(line: Buffer): { value: unknown; id: unknown } | undefined {
  if (line.length > MAX_LINE_BYTES)
    throw new InputError(`The line is longer than the limit of ${MAX_LINE_BYTES} bytes`);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(line);
  if (/^[ \t\r]*$/.test(text)) return undefined;
  const value = JSON.parse(text);
  if (exceedsDepth(value, MAX_DEPTH)) throw new InputError(`The line is nested deeper than ${MAX_DEPTH} levels`);
  const exact = JSON.parse(text, (_, field, { source }) =>
    typeof field === 'number' ? JSON.rawJSON(source as string) : field,
  );
  return { value, id: (exact as { id?: unknown } | null)?.id ?? null };
}

/** Escapes the characters at which some clients' line readers split. */
export function formatLine(value: object): string {
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, escapeCharacter)}\n`;
}

function exceedsDepth(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((field) => exceedsDepth(field, depth - 1));
}
