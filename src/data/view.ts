import type { Job } from './job';
import type { Pose } from './pose';
import type { Source } from './source';

/** One cloud's descriptors of one kind. Keypoints that yield none are left out. */
export interface Description {
  /** Indices into an object's points, or into the pixels of a place's frame. */
  keypoints: Uint32Array;
  /** A row for each keypoint. */
  descriptors: Float32Array;
}

/** A cloud or frame, with the descriptions made of it so far, each under a key that names its settings. */
export interface Capture {
  name: string;
  source: Source;
  descriptions: Record<string, Description>;
  /** Set on a stored view, whose source and descriptions are read on demand. */
  loader?: ViewLoader;
}

/**
 * Reads the parts of a gallery's views on demand. Until then, a view has no `descriptions`, and its `source` has
 * only `kind`, a cloud's fields other than its arrays, and empty `colors` if it has any.
 */
export interface ViewLoader {
  /** Reads sources and all descriptions. `trim` unloads nothing afterwards. */
  loadAll(views: readonly Capture[], job: Job): Promise<void>;
  loadSources(views: readonly Capture[]): Promise<void>;
  /** Adds to each view's `descriptions` those of `keys` that the store holds. */
  loadDescriptions(views: readonly Capture[], keys: readonly string[]): Promise<void>;
  /** Records that the description `key` of `view` is not in the store yet. */
  markComputed(view: Capture, key: string): void;
  /** Unloads the least recently loaded views beyond a memory limit, after storing what was computed for them. */
  trim(): Promise<void>;
}

/** A copy of `capture` without descriptions, whose source no cache knows. */
export function clearDescriptions<T extends Capture>(capture: T): T {
  return { ...capture, source: { ...capture.source }, descriptions: {} };
}

export function hasColor({ source }: Pick<Capture, 'source'>): boolean {
  return source.colors !== null;
}

export type Domain = 'objects' | 'places';

/** A place is labelled as an object that is its own category. */
export interface Label {
  object: string;
  category: string;
  /** No category was given, so `category` repeats `object`. */
  uncategorized?: boolean;
}

/** A capture of a known object or place. */
export interface View extends Capture, Label {
  domain: Domain;
  /** Takes the object's own frame into this view's. Only where it was given at enrolment. */
  objectPose?: Pose;
  /** Takes a place's frame into its map. Only where it was given at enrolment. */
  cameraPose?: Pose;
}

/** Objects of two categories may share a name, as in `mug/1` and `cap/1`. */
export function getLabelKey({ category, object }: Label): string {
  return `${category}\n${object}`;
}

/** How users name a label unambiguously. */
export function getLabelPath({ domain, category, object }: Label & { domain: Domain }): string {
  return domain === 'places' ? `places/${object}` : `objects/${category}/${object}`;
}
