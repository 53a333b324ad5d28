import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { downloadSample, isSample, type Sample } from '../formats/samples/samples';
import { saveFile } from './disk';

/** Reads a scene from the user's cache, and downloads it if it is missing or corrupt. */
export async function getCachedSample(sample: Sample, onNotice: (line: string) => void): Promise<Uint8Array> {
  const path = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloudmatch', 'samples', sample.file);
  const cached = await readFile(path).catch(() => undefined);
  if (cached && (await isSample(sample, cached))) return cached;
  onNotice(`Downloading ${sample.file} (${(sample.bytes / 1e6).toFixed(1)} MB) to ${path}`);
  const bytes = await downloadSample(sample, { mirror: process.env.CLOUDMATCH_SAMPLES });
  await saveFile(path, bytes).catch((error) => onNotice(`${error.message}, so it is not kept`));
  return bytes;
}
