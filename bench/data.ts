import { existsSync } from 'node:fs';
import { join } from 'pathe';
import { deserializeError } from '../src/data/errors';
import type { Entry, LoadedView } from '../src/formats/datasets/entry';
import { loadEntries } from '../src/formats/datasets/load';
import { parseFile } from '../src/formats/datasets/read';
import { parseTable } from '../src/formats/datasets/table';
import { readFromDisk } from '../src/node/disk';

export const DATA = process.env.CLOUDMATCH_DATA ?? '../shared/data';

export function hasSet(set: string): boolean {
  return existsSync(join(DATA, set));
}

export function readEntries(set: string, table: string): Promise<Entry[]> {
  const path = join(DATA, set, `${table}.csv`);
  return parseFile(path, readFromDisk, (bytes) => parseTable(bytes, path));
}

export function takeEveryNth<T>(items: T[], step: number): T[] {
  return items.filter((_, i) => i % step === 0);
}

export async function loadViews(entries: Entry[]): Promise<LoadedView[]> {
  const { views, problems } = await loadEntries(entries, readFromDisk);
  if (problems.length > 0) throw deserializeError(problems[0]);
  return views;
}
