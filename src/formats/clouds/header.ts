const MAX_HEADER_BYTES = 262_144;

/** The words of each line up to the one that starts with `lastKey`, and the offset of the data after it. */
export function readHeaderLines(bytes: Uint8Array, lastKey: string): { lines: string[][]; length: number } {
  const head = bytes.subarray(0, MAX_HEADER_BYTES);
  // Binary data may start with either byte, so the kind of line end is detected once.
  const firstEnd = head.findIndex((byte) => byte === 10 || byte === 13);
  const lineEnd = head[firstEnd] === 13 && !head.subarray(firstEnd, firstEnd + 3).includes(10) ? 13 : 10;
  const decoder = new TextDecoder();
  const lines: string[][] = [];
  let length = 0;
  while (length < head.length && lines.at(-1)?.[0].toLowerCase() !== lastKey) {
    const end = head.indexOf(lineEnd, length) + 1 || head.length;
    lines.push(decoder.decode(head.subarray(length, end)).trim().split(/\s+/));
    length = end;
  }
  return { lines, length };
}
