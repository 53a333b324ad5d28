import CRC32 from 'crc-32';
import type { LearnedData } from '../../data/gallery';
import type { Job } from '../../data/job';
import { sampleIndices, sum, viewAsBytes } from '../../data/lists';
import type { Capture } from '../../data/view';
import type { Gpu } from '../../gpu/gpu';
import { createBag, learnVocabulary } from '../../matching/bag-of-words';
import { MAX_SEARCHED_ROWS } from '../../matching/nearest-rows';
import type { Signature } from '../../matching/signatures';
import type { Codec } from '../codec';
import { ensureLandmarks, getWordRows, REVISION, WORD_ROW_LENGTHS } from './describe';

/** In the order of `getWordRows`. */
const VOCABULARIES = [
  { key: `${REVISION} words`, maxWordCount: MAX_SEARCHED_ROWS },
  { key: `${REVISION} swatch words`, maxWordCount: 1024 },
];
export const FRAME_COUNT_KEY = `${REVISION} frames behind the words`;
/** Their rows are in memory at once. */
const MAX_TRAINING_FRAME_COUNT = 512;
const ROWS_PER_WORD = 8;
const TRAINING = { sampleSize: 50_000, seed: 0, roughIterations: 3 };

export interface Vocabularies {
  centres: Float32Array[];
  /** Of the signatures that are computed with these `centres`. */
  signatureCodec: Codec<Signature[]>;
}

/** Caches the vocabularies in `learned`, and learns them again only once the gallery has doubled. */
export async function getVocabularies(
  gpu: Gpu,
  gallery: readonly Capture[],
  learned: LearnedData,
  job: Job,
): Promise<Vocabularies> {
  const frameCount = gallery.length;
  if (frameCount >= 2 * (learned[FRAME_COUNT_KEY]?.[0] ?? 0)) {
    const frames = sampleIndices(frameCount, MAX_TRAINING_FRAME_COUNT).map((v) => gallery[v]);
    await ensureLandmarks(gpu, frames, job);
    const updates: LearnedData = { [FRAME_COUNT_KEY]: Uint32Array.of(frameCount) };
    for (const [k, { key, maxWordCount }] of VOCABULARIES.entries()) {
      job.onProgress?.({ stage: 'Learning a vocabulary', done: k, total: VOCABULARIES.length });
      const length = WORD_ROW_LENGTHS[k];
      const bags = frames.map((view) => createBag(getWordRows(view)[k], length));
      const words = Math.min(maxWordCount, Math.ceil(sum(bags.map(({ count }) => count)) / ROWS_PER_WORD));
      updates[key] = (await learnVocabulary(gpu, bags, { ...TRAINING, length, words }, job.signal)).centres;
    }
    for (const key of Object.keys(learned)) if (key.startsWith('landmarks ')) delete learned[key];
    Object.assign(learned, updates);
  }
  const centres = VOCABULARIES.map(({ key }) => learned[key] as Float32Array);
  const checksum = centres.reduce((previous, rows) => CRC32.buf(viewAsBytes(rows), previous), 0);
  return {
    centres,
    signatureCodec: {
      keys: VOCABULARIES.map(({ key }) => `${key} ${checksum >>> 0}`),
      encode: (signatures) => signatures.map((keypoints) => ({ keypoints, descriptors: new Float32Array() })),
      decode: (entries) => entries.map(({ keypoints }) => keypoints),
    },
  };
}
