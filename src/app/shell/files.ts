export interface DroppedFile {
  path: string;
  file: Blob;
}

export function listPickedFiles(list: FileList): DroppedFile[] {
  return [...list].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Call it during the drop event: the browser empties the transfer once that returns. */
export async function listDroppedFiles(transfer: DataTransfer): Promise<DroppedFile[]> {
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return listEntryFiles(entry);
    const file = item.getAsFile();
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function listEntryFiles(entry: FileSystemEntry): Promise<DroppedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: DroppedFile[][] = [];
  // A directory is read in batches, the last of them empty.
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (children.length === 0) return files.flat();
    files.push(...(await Promise.all(children.map(listEntryFiles))));
  }
}

export function downloadFile(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
