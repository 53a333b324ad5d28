import type { Match, Recognition } from '../../data/answer';
import { sum } from '../../data/lists';
import type { Capture, View } from '../../data/view';
import { SHAPE_DESCRIPTORS } from '../../features/place-descriptors';
import type { Gpu } from '../../gpu/gpu';
import { computeWordHistograms, learnVocabulary, type Vocabulary } from '../../matching/bag-of-words';
import { fuseDecisions, fuseScenes } from '../../matching/fusion';
import { forEachRow } from '../../matching/matrices';
import { rankViews, visitInBatches } from '../distances';
import type { Explanation } from '../explanation';
import type { Distances, DistanceVisitor, MethodIndex, MethodOptions, RankOptions } from '../method';
import { type BagReader, createBagReader, getChannelKey } from './channels';
import { ensureFramesDescribed } from './describe';
import { explainPlaces } from './explain';
import { type Channel, getChannels, getShapeDescriptor, splitPlaceMethodName, type WordsMethod } from './variants';

/** The largest L2 distance between two histograms. An empty histogram gets it, since it would be near to all. */
const MAX_DISTANCE = Math.SQRT2;

type Options = MethodOptions<WordsMethod>;

/** One channel's vocabulary, and the results that were computed with it. */
interface ChannelCache {
  readBag: BagReader['readBag'];
  vocabulary: Vocabulary;
  histograms: WeakMap<Capture, Float32Array>;
  /** From a query to each gallery view. */
  distances: WeakMap<Capture, Float32Array>;
  seconds: number;
}

/** Vocabularies are learned from the gallery alone and cached, so changing a fusion weight needs no GPU work. */
export class BagOfWordsMatcher implements MethodIndex<WordsMethod> {
  private readonly caches = new Map<string, ChannelCache>();

  constructor(
    private readonly gpu: Gpu,
    private readonly gallery: readonly View[],
  ) {}

  async rank(queries: readonly Capture[], options: RankOptions<WordsMethod>): Promise<Recognition[]> {
    const rows = await this.computeDistances(queries, options);
    return rows.map((row) => ({
      matches: rankViews(this.gallery, row, options.limit),
      verdict: null,
      usedColor: true,
    }));
  }

  evaluate: MethodIndex<WordsMethod>['evaluate'] = async (queries, options, visit) => {
    const { methods, settings, signal, leaveOneOut } = options;
    const start = performance.now();
    await ensureFramesDescribed(
      this.gpu,
      [...this.gallery, ...queries],
      methods.flatMap(getChannels),
      settings,
      options,
    );
    const describingSeconds = (performance.now() - start) / 1000;
    const seconds = new Map<WordsMethod, number>();
    for (const [done, method] of methods.entries()) {
      options.onProgress?.({ stage: 'Matching', done, total: methods.length });
      const rows = await this.computeDistances(queries, { method, settings, signal }, leaveOneOut);
      for (const [query, row] of rows.entries()) visit(method, query, row);
      const caches = getChannels(method).map((channel) => this.caches.get(getChannelKey(channel, settings)));
      seconds.set(method, describingSeconds + sum(caches.map((cache) => cache?.seconds ?? 0)));
    }
    return { usedColor: true, seconds };
  };

  /** Decision fusion gives ranks, not distances, so the map uses scene fusion for it. */
  computeViewDistances(captures: readonly Capture[], options: Options, visit: DistanceVisitor): Promise<void> {
    const method = options.method.replace('decision-', 'scene-') as WordsMethod;
    const computeRows = async (batch: Capture[]): Promise<Float32Array[]> => {
      // A capture's distances are cached for its lifetime, so pass copies.
      const copies = batch.map((capture) => ({ ...capture }));
      return (await this.computeDistances(copies, { ...options, method })).map((row) => Float32Array.from(row));
    };
    return visitInBatches(this.gallery, captures, () => true, visit, computeRows);
  }

  async explain(query: Capture, matches: Match[], options: Options): Promise<Explanation> {
    const captures = [query, ...matches.map(({ view }) => view)];
    const shape = getShapeDescriptor(options.method);
    const channels = this.gallery.length > 0 ? getChannels(`scene-${shape}`) : [];
    const histograms = (await this.updateCaches(channels, captures, options)).map((cache) =>
      captures.map((capture) => cache.histograms.get(capture) as Float32Array),
    );
    const comparison = await explainPlaces(this.gpu, captures, options);
    return { kind: 'words', shapeTitle: SHAPE_DESCRIPTORS[shape].title, histograms, ...comparison };
  }

  /** With `leaveOneOut`, the distance from query i to view i is Infinity. */
  private async computeDistances(
    queries: readonly Capture[],
    options: Options,
    leaveOneOut = false,
  ): Promise<Distances[]> {
    const { method, settings } = options;
    const caches = await this.updateCaches(getChannels(method), queries, options);
    return queries.map((query, q) => {
      // A channel in which the query has no descriptors is ignored.
      const usable = caches.filter(({ histograms }) => histograms.get(query)?.some((frequency) => frequency > 0));
      const [first, second] = usable.map(({ distances }) => Float32Array.from(distances.get(query) ?? []));
      if (!first) return new Float32Array(this.gallery.length).fill(Number.POSITIVE_INFINITY);
      for (const row of leaveOneOut ? [first, second] : []) row?.fill(Number.POSITIVE_INFINITY, q, q + 1);
      if (!second) return first;
      return splitPlaceMethodName(method).fusion === 'scene'
        ? fuseScenes(first, second, settings.sceneWeight)
        : fuseDecisions(first, second, settings.decisionWeight);
    });
  }

  private async updateCaches(
    channels: Channel[],
    queries: readonly Capture[],
    options: Options,
  ): Promise<ChannelCache[]> {
    await ensureFramesDescribed(this.gpu, [...this.gallery, ...queries], channels, options.settings, options);
    return Array.fromAsync(channels, (channel) => this.updateCache(channel, queries, options));
  }

  /** Adds the histograms and distances of `queries` that the cache of `channel` lacks. */
  private async updateCache(channel: Channel, queries: readonly Capture[], options: Options): Promise<ChannelCache> {
    const { gpu, gallery } = this;
    const { settings, signal } = options;
    const start = performance.now();
    const key = getChannelKey(channel, settings);
    const cache = this.caches.get(key) ?? (await this.createCache(channel, options));
    this.caches.set(key, cache);

    const missing = [...new Set([...gallery, ...queries])].filter((capture) => !cache.histograms.has(capture));
    const histograms = await computeWordHistograms(gpu, missing.map(cache.readBag), cache.vocabulary, signal);
    for (const [i, capture] of missing.entries()) cache.histograms.set(capture, histograms[i]);

    // A histogram is a set of one, so the L2 distance between the sets' means is that between the histograms.
    const newQueries = queries.filter((query) => !cache.distances.has(query));
    const [rows, columns] = [newQueries, gallery].map((list) =>
      list.map((capture) => cache.histograms.get(capture) as Float32Array),
    );
    if (newQueries.length > 0) {
      const job = { queries: rows, gallery: columns, length: columns[0].length, signal };
      const isEmpty = columns.map((histogram) => histogram.every((frequency) => frequency === 0));
      await forEachRow(gpu, { ...job, distances: ['d5'] }, (q, [row]) =>
        cache.distances.set(
          newQueries[q],
          row.map((distance, view) => (isEmpty[view] ? MAX_DISTANCE : distance)),
        ),
      );
    }
    cache.seconds += (performance.now() - start) / 1000;
    return cache;
  }

  private async createCache(channel: Channel, { settings, signal, onProgress }: Options): Promise<ChannelCache> {
    onProgress?.({ stage: 'Learning a vocabulary', done: 0, total: 1 });
    const { readBag, length } = createBagReader(this.gallery, channel, settings);
    const training = {
      length,
      words: settings[`${channel.kind}Words`],
      sampleSize: settings.trainingSample,
      seed: settings.seed,
    };
    const vocabulary = await learnVocabulary(this.gpu, this.gallery.map(readBag), training, signal);
    return { readBag, vocabulary, histograms: new WeakMap(), distances: new WeakMap(), seconds: 0 };
  }
}
