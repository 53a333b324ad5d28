import { InputError, withErrorContext } from '../../data/errors';
import scenes from './scenes.json';

/** A public Kinect scene of objects on a table, as a binary PCD file with a label for each point. */
export interface Sample {
  file: string;
  role: 'gallery' | 'query';
  url: string;
  bytes: number;
  sha256: string;
  /** The model-labelled name of each segment. */
  objects: Partial<Record<number, string>>;
}

export const SAMPLES = scenes as Sample[];

export const SAMPLES_CREDIT =
  'Scenes: Object Segmentation Database (Richtsfeld et al., 2012), as modified by Sergey Alexandrov. Object names are model-labelled.';

export interface DownloadOptions {
  /** The URL of a directory that holds the files. It overrides each sample's `url`. */
  mirror?: string;
  signal?: AbortSignal;
}

const DOWNLOAD_TIMEOUT_MS = 120_000;

/** Fetches a scene, and returns it only if it has the listed size and hash. */
export function downloadSample(
  sample: Sample,
  { mirror, signal }: DownloadOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const url = mirror === undefined ? sample.url : `${mirror.replace(/\/$/, '')}/${sample.file}`;
  return withErrorContext(url, async () => {
    const timeoutSignal = AbortSignal.any([signal ?? [], AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)].flat());
    const bytes = await fetchWithLimit(url, sample.bytes, timeoutSignal).catch((error) => {
      signal?.throwIfAborted();
      throw error instanceof InputError ? error : new InputError('could not be downloaded. Are you offline?');
    });
    if (await isSample(sample, bytes)) return bytes;
    throw new InputError('is not the file that is listed: its size or SHA-256 differs');
  });
}

export async function isSample(sample: Sample, bytes: Uint8Array<ArrayBuffer>): Promise<boolean> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  const hex = digest.toHex();
  return bytes.length === sample.bytes && hex === sample.sha256;
}

/** Stops reading once there are more bytes than `limit`. */
async function fetchWithLimit(url: string, limit: number, signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
  const { ok, status, body } = await fetch(url, { signal, credentials: 'omit', referrerPolicy: 'no-referrer' });
  if (!ok || !body) throw new InputError(`could not be downloaded: the server answered ${status}`);
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      stream.enqueue(chunk);
      size += chunk.length;
      if (size > limit) stream.terminate();
    },
  });
  return new Response(body.pipeThrough(limiter)).bytes();
}
