/** Workers have it, but the types are those of a page. */
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A file whose bytes are in memory, so that Node, which has no `FileReaderSync`, can read it synchronously. */
export class BufferedFile extends File {
  constructor(
    readonly contents: Uint8Array<ArrayBuffer>,
    name: string,
  ) {
    super([contents], name);
  }
}

/** Copies a range of `blob` synchronously. In a browser it must be called in a worker. */
export function readBlobRange(blob: Blob, start: number, length: number): Uint8Array {
  if (blob instanceof BufferedFile) return blob.contents.slice(start, start + length);
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(start, start + length)));
}
