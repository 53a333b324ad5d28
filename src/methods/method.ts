import type { Match, Recognition, Scene } from '../data/answer';
import type { LearnedData } from '../data/gallery';
import type { Job } from '../data/job';
import type { Source } from '../data/source';
import type { PosePrediction, Sighting } from '../data/tracking';
import type { Capture, Domain, View } from '../data/view';
import type { Gpu } from '../gpu/gpu';
import type { Explanation } from './explanation';
import type { Projection } from './projection';
import type { SettingName, Settings } from './settings';

/**
 * A way to recognise objects or places: one directory, and one row of `METHODS`. The page's first screen loads all that
 * a row imports statically, so a row imports its kernels on first use.
 */
export interface Method<Name extends string = string> {
  domain: Domain;
  variants: Variant<Name>[];
  /** Follows a file name in the error for a capture that `describe` or `rank` cannot use. */
  noDescriptorsReason: string;
  /** Stores in each capture what `options.methods` need of it. False for a capture that can never be matched. */
  describe(gpu: Gpu, captures: readonly Capture[], options: DescribeOptions<Name>): Promise<boolean[]>;
  /** It loads the views that `rank`, `detect` and `follow` need, by data/view-loader.ts. Otherwise all are loaded for it. */
  loadsViews?: boolean;
  /** Whether `key` names a description of this method that was made with other settings, or by an older revision. */
  isOutdatedKey?(key: string, settings: Settings): boolean;
  /** `gallery` may be empty, and its views may lack descriptions. Entries that are set in `learned` get stored. */
  createIndex(gpu: Gpu, gallery: readonly View[], learned: LearnedData): MethodIndex<Name> | Promise<MethodIndex<Name>>;
}

/** A name that users can pass as `method`. */
export interface Variant<Name extends string = string> {
  name: Name;
  title: string;
  summary: string;
  /** `--method paper` selects it. */
  inPaper?: boolean;
  /** Variants of one family share the plots of an evaluation. Defaults to `name`. */
  family?: string;
  /** Variants whose rankings are worth showing beside this one's. */
  baselines?: Name[];
  /** Its distances are ranks or uncertainties, so they cannot be drawn as a map. */
  isOrdinal?: boolean;
  /** What `computeViewDistances` measures, where that is not what `rank` does. */
  viewDistanceTitle?: string;
  /** It represents its method where methods are listed. Defaults to the first variant. */
  isPreferred?: boolean;
  /** The choices that distinguish it from its method's other variants, by their labels. */
  components?: Record<string, { name: string; title: string; summary?: string }>;
  /** The setting that weighs its two baselines, and its value where that setting is null. */
  weight?: { setting: SettingName; defaultValue?: number };
}

/** One gallery, as one method searches it. Calls must not overlap. */
export interface MethodIndex<Name extends string = string> {
  /** One answer per query, with no matches for a query without descriptors. */
  rank(queries: readonly Capture[], options: RankOptions<Name>): Promise<Recognition[]>;
  /** Calls `visit` once for each of `options.methods` and each query. `isKnown` is the verdict, if there is one. */
  evaluate(
    queries: readonly View[],
    options: EvaluateOptions<Name>,
    visit: (method: Name, query: number, distances: Distances, isKnown?: boolean) => void,
  ): Promise<EvaluationSummary<Name>>;
  /** Distances between single views, for the gallery map. Defaults to those of `evaluate`. */
  computeViewDistances?(captures: readonly View[], options: MethodOptions<Name>, visit: DistanceVisitor): Promise<void>;
  detect?(scene: Source, options: DetectOptions): Promise<Scene>;
  /** Refines and verifies poses that are nearly known, with no search. Null for an object that is not there. */
  follow?(scene: Source, predictions: PosePrediction[], job: Job): Promise<(Sighting | null)[]>;
  /** A match that has an `alignment` is explained at that pose. */
  explain?(query: Capture, matches: Match[], options: MethodOptions<Name>): Promise<Explanation>;
  /** Draws each match at its pose into `scene`, which `query` was cut from, or else into `query`. */
  project?(query: Capture, matches: Match[], scene: Source | undefined, job: Job): Promise<Projection>;
  /** Releases the GPU buffers. The next call uploads them again. */
  release?(): void;
}

export interface MethodOptions<Name extends string = string> extends Job {
  method: Name;
  settings: Settings;
}

export interface RankOptions<Name extends string = string> extends MethodOptions<Name> {
  /** The maximum number of matches per query. */
  limit: number;
}

export interface DescribeOptions<Name extends string = string> extends Job {
  methods: Name[];
  settings: Settings;
}

export interface EvaluateOptions<Name extends string = string> extends DescribeOptions<Name> {
  /** Query i is gallery view i, or a copy of it, and must not be compared with it. */
  leaveOneOut: boolean;
}

export interface EvaluationSummary<Name extends string = string> {
  usedColor: boolean;
  /** The time of each variant, where variants share work. Defaults to the duration of the call. */
  seconds?: Map<Name, number>;
}

export interface DetectOptions extends Job {
  /** Looks only for the objects of these names. */
  objects?: string[];
  /** For meshes that are known to be present: names the best so many poses of each, whatever their confidence, and nothing else. */
  instanceCounts?: Record<string, number>;
}

/** One value per gallery view. Infinity marks a view that cannot be compared. */
export type Distances = Float32Array | Float64Array;

export type DistanceVisitor = (capture: number, distances: Float32Array) => void;
