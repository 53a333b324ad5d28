import type { LearnedData } from '../../data/gallery';
import type { Job } from '../../data/job';
import { packByCount, range, sum } from '../../data/lists';
import type { Capture } from '../../data/view';
import { loadDescriptions, trimViews } from '../../data/view-loader';
import { uploadColorHistograms } from '../../features/landmarks/color-histogram';
import { type RowSets, uploadRowSets } from '../../features/landmarks/row-sets';
import type { Gpu, Resident } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import {
  compareGlobalDescriptors,
  type GlobalDescriptor,
  type GlobalDescriptorIndex,
  type GlobalSimilarity,
  uploadGlobalDescriptors,
} from '../../matching/global-descriptors';
import { computeSignatures, readSignatures, uploadSignatures } from '../../matching/signatures';
import { hasDescription, readDescription, writeDescription } from '../codec';
import { ensureLandmarks, getWordRows, HISTOGRAM_CODEC, WORD_ROW_LENGTHS } from './describe';
import { getVocabularies, type Vocabularies } from './vocabulary';

const BATCH_SIZE = 32;
/** The views that are in memory at once while the index is built. Their global descriptors take at most 90 MB. */
const SHARD_SIZE = 256;

/** Compares frames with all views of a gallery, whose vocabularies and global descriptors stay on the GPU. */
export class AppearanceIndex {
  readonly words: Resident<RowSets[]>;
  private readonly shards: Resident<GlobalDescriptorIndex>[];

  /** Describes the views of `gallery` and learns its vocabularies, unless they are cached. */
  static async create(gpu: Gpu, gallery: readonly Capture[], learned: LearnedData, job: Job): Promise<AppearanceIndex> {
    const index = new AppearanceIndex(gpu, gallery, await getVocabularies(gpu, gallery, learned, job));
    try {
      for (const [s, views] of packByCount(gallery, SHARD_SIZE).entries()) {
        const total = gallery.length;
        if (total > SHARD_SIZE) job.onProgress?.({ stage: 'Indexing the gallery', done: s * SHARD_SIZE, total });
        await index.ensureDescribed(views, total > SHARD_SIZE ? { signal: job.signal } : job);
        await gpu.run(index.shards[s].get, job.signal);
      }
      return index;
    } catch (error) {
      index.release();
      throw error;
    }
  }

  private constructor(
    private readonly gpu: Gpu,
    gallery: readonly Capture[],
    private readonly vocabularies: Vocabularies,
  ) {
    this.words = gpu.createResident((scope) =>
      vocabularies.centres.map((rows, k) => uploadRowSets(scope, [rows], WORD_ROW_LENGTHS[k])),
    );
    this.shards = packByCount(gallery, SHARD_SIZE).map((views) =>
      gpu.createResident(async (scope) => {
        await loadDescriptions(views, this.getGlobalKeys());
        const shard = uploadGlobalDescriptors(scope, this.getGlobalDescriptors(views));
        await trimViews(views);
        return shard;
      }),
    );
  }

  /** Stores in each capture its colour histogram and signatures, unless it has them. */
  async ensureDescribed(captures: readonly Capture[], job: Job): Promise<void> {
    const keys = this.getGlobalKeys();
    await loadDescriptions(captures, keys);
    const missing = [...new Set(captures)].filter((capture) => !hasDescription(capture, { keys }));
    await ensureLandmarks(this.gpu, missing, job);
    for (const [b, batch] of packByCount(missing, BATCH_SIZE).entries()) {
      job.onProgress?.({ stage: 'Finding words', done: b * BATCH_SIZE, total: missing.length });
      const signatures = await this.gpu.run(async (scope) => {
        const inputs = WORD_ROW_LENGTHS.map((length, k) => {
          const rows = batch.map((capture) => getWordRows(capture)[k]);
          return { sets: uploadRowSets(scope, rows, length), indices: range(batch.length) };
        });
        return readSignatures(scope, computeSignatures(scope, await this.words.get(), inputs));
      }, job.signal);
      for (const [f, capture] of batch.entries())
        writeDescription(capture, this.vocabularies.signatureCodec, signatures[f]);
    }
  }

  /** Call it inside a run. */
  getShards(): Promise<GlobalDescriptorIndex[]> {
    return Array.fromAsync(this.shards, (shard) => shard.get());
  }

  /** `captures` must have been passed to `ensureDescribed`. */
  async compare(scope: Scope, captures: readonly Capture[]): Promise<GlobalSimilarity[]> {
    const wordCount = sum((await this.words.get()).map(({ capacity }) => capacity));
    const shards = await this.getShards();
    const batches = await Array.fromAsync(packByCount(this.getGlobalDescriptors(captures), BATCH_SIZE), (batch) =>
      scope.runNested((inner) => {
        const signatures = uploadSignatures(
          inner,
          batch.map((descriptor) => descriptor.signatures),
          wordCount,
        );
        const histograms = uploadColorHistograms(
          inner,
          batch.map(({ histogram }) => histogram),
        );
        return compareGlobalDescriptors(inner, signatures, histograms, shards);
      }),
    );
    return batches.flat();
  }

  release(): void {
    for (const resident of [this.words, ...this.shards]) resident.free();
  }

  private getGlobalKeys(): string[] {
    return [...this.vocabularies.signatureCodec.keys, ...HISTOGRAM_CODEC.keys];
  }

  private getGlobalDescriptors(captures: readonly Capture[]): GlobalDescriptor[] {
    return captures.map((capture) => ({
      signatures: readDescription(capture, this.vocabularies.signatureCodec),
      histogram: readDescription(capture, HISTOGRAM_CODEC),
    }));
  }
}
