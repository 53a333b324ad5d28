// Loads the data sets through the library's public calls, so that the figures are what a user gets.
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { formatDiagnostic } from '../../src/data/errors';
import type { Diagnostic, Engine, Frame, Gallery, ScanHandle } from '../../src/index';
import { readFrame } from '../../src/node/index';
import { DATA } from '../data';

export type Row = Record<string, string>;

export function readRows(table: string): Row[] {
  return Papa.parse<Row>(readFileSync(`${DATA}/${table}`, 'utf8'), { header: true, skipEmptyLines: true }).data;
}

export function readRowFrame(set: string, { color, depth }: Row): Promise<Frame> {
  return readFrame({ color: `${DATA}/${set}/${color}`, depth: `${DATA}/${set}/${depth}` });
}

export function printProblem(problem: Diagnostic): void {
  console.error(formatDiagnostic(problem));
}

export async function readScans(engine: Engine, table: string): Promise<ScanHandle[]> {
  const dataset = await engine.openDataset([`${DATA}/${table}`], { domain: 'objects' });
  const { scans, problems } = await dataset.read();
  await dataset.close();
  const [problem] = [...dataset.problems, ...problems];
  if (problem) throw new Error(formatDiagnostic(problem));
  return scans;
}

/** The gallery's scans, and the queries. */
export async function readSplits(engine: Engine, table: string): Promise<ScanHandle[][]> {
  const scans = await readScans(engine, table);
  return ['gallery', 'query'].map((split) => scans.filter((scan) => scan.split === split));
}

export async function createGallery(engine: Engine, scans: ScanHandle[]): Promise<Gallery> {
  const gallery = await engine.openGallery();
  await gallery.enroll(
    scans.map((scan) => ({ scan })),
    { onProblem: printProblem },
  );
  return gallery;
}
