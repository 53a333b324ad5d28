import type { Match, Recognition } from '../../data/answer';
import { InputError } from '../../data/errors';
import type { Job } from '../../data/job';
import { type Capture, getLabelKey, hasColor, type View } from '../../data/view';
import { DESCRIPTORS } from '../../features/descriptors';
import type { Gpu, Resident } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { computeSetDistances } from '../../matching/distances';
import { getQueryBlockRowCount, uploadGallery } from '../../matching/matrices';
import { type ColumnGroups, rankGroups, uploadGroups } from '../../matching/ranking';
import { createBlock, getPaddedWidth, packSets, type SetBlock, uploadBlock } from '../../matching/sets';
import { hasDescription, readDescription } from '../codec';
import type { Explanation } from '../explanation';
import type { MethodIndex, MethodOptions, RankOptions } from '../method';
import { createCodec, type DescriptorConfig } from './codecs';
import { ensureDescribed, forEachBatch, forEachPack } from './describe';
import { evaluateSets } from './evaluate';
import { explainObjects } from './explain';
import { getPyramid, type SetMethod, splitMethodName } from './variants';

/** The gallery's descriptors of one configuration. `views` are those that have any. */
interface ResidentGallery {
  key: string;
  views: View[];
  buffers: Resident<{ blocks: SetBlock[]; objects: ColumnGroups }>;
}

export class SetMatcher implements MethodIndex<SetMethod> {
  private resident: ResidentGallery | undefined;

  constructor(
    private readonly gpu: Gpu,
    private readonly gallery: readonly View[],
  ) {}

  async rank(queries: readonly Capture[], options: RankOptions<SetMethod>): Promise<Recognition[]> {
    const matches = new Map<Capture, Match[]>();
    for (const group of Map.groupBy(queries, hasColor).values()) await this.rankGroup(group, options, matches);
    return queries.map((query) => ({
      matches: matches.get(query) ?? [],
      verdict: null,
      usedColor: this.getConfig([query], options).useColor,
    }));
  }

  evaluate: MethodIndex<SetMethod>['evaluate'] = (queries, options, visit) =>
    evaluateSets(this.gpu, this.gallery, queries, options, visit);

  explain(query: Capture, matches: Match[], options: MethodOptions<SetMethod>): Promise<Explanation> {
    const captures = [query, ...matches.map(({ view }) => view)];
    return explainObjects(this.gpu, captures, this.getConfig(captures, options), options);
  }

  release(): void {
    this.resident?.buffers.free();
  }

  /** Colour is used only if `captures` and all gallery views have it. */
  private getConfig(captures: Capture[], { method, settings }: MethodOptions<SetMethod>): DescriptorConfig {
    const useColor = captures.every(hasColor) && this.gallery.every(hasColor);
    return { descriptor: splitMethodName(method).descriptor, settings, useColor };
  }

  /** Sets an entry of `matches` for each of `queries` that has descriptors. */
  private async rankGroup(
    queries: Capture[],
    options: RankOptions<SetMethod>,
    matches: Map<Capture, Match[]>,
  ): Promise<void> {
    const config = this.getConfig(queries, options);
    const { descriptor, distance } = splitMethodName(options.method);
    const { views, buffers } = await this.getResidentGallery(config, options);
    const { length } = DESCRIPTORS[descriptor];
    const rowLimit = getQueryBlockRowCount(views.length);
    const pyramid = getPyramid(descriptor, options.settings);
    const rankBlock = async (scope: Scope, captures: Capture[], block: SetBlock): Promise<void> => {
      const { blocks, objects } = await buffers.get();
      const [matrix] = await computeSetDistances(scope, block, blocks, [distance], pyramid);
      for (const [i, row] of (await rankGroups(scope, matrix, captures.length, objects, options.limit)).entries()) {
        matches.set(
          captures[i],
          row.map(({ column, distance }) => ({ view: views[column], distance })),
        );
      }
    };

    const codec = createCodec(config);
    const countKeypoints = (query: Capture): number =>
      hasDescription(query, codec) ? readDescription(query, codec).keypoints.length : 0;
    for (const pack of packSets(queries.filter(countKeypoints), countKeypoints, rowLimit)) {
      const sets = pack.map((query) => readDescription(query, codec).descriptors);
      await this.gpu.run((scope) => rankBlock(scope, pack, uploadBlock(scope, sets, length)), options.signal);
    }

    // The descriptors of the other queries never leave the GPU.
    const undescribed = queries.filter((query) => !hasDescription(query, codec));
    await forEachBatch(this.gpu, undescribed, config, options, (scope, surface, batch) =>
      forEachPack(scope, surface, batch, descriptor, rowLimit, async (inner, { captures, keypoints, rows }) => {
        const sizes = keypoints.map((indices) => indices.length);
        const described = captures.filter((_, i) => sizes[i] > 0);
        if (described.length === 0) return;
        await rankBlock(inner, described, createBlock(inner, rows, getPaddedWidth(length), sizes.filter(Boolean)));
      }),
    );
  }

  private async getResidentGallery(config: DescriptorConfig, job: Job): Promise<ResidentGallery> {
    const codec = createCodec(config);
    const [key] = codec.keys;
    if (this.resident?.key === key) return this.resident;
    this.release();
    await ensureDescribed(this.gpu, this.gallery, [config.descriptor], config, job);
    const views = this.gallery.filter((view) => readDescription(view, codec).keypoints.length > 0);
    if (views.length === 0) throw new InputError('With these settings no gallery view has descriptors');
    const sets = views.map((view) => readDescription(view, codec).descriptors);
    const groups = [...Map.groupBy(views.keys(), (i) => getLabelKey(views[i])).values()];
    const buffers = this.gpu.createResident((scope) => ({
      blocks: uploadGallery(scope, sets, DESCRIPTORS[config.descriptor].length),
      objects: uploadGroups(scope, groups),
    }));
    this.resident = { key, views, buffers };
    return this.resident;
  }
}
