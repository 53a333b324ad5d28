import { getMesh } from './mesh';
import type { Source, SourceHeader } from './source';
import type { Domain, Label, View } from './view';

/** What a method has learned from a gallery, by name. Like descriptions, it is a cache. */
export type LearnedData = Record<string, Uint8Array | Float32Array | Uint32Array>;

/** The settings in which a gallery differs from the defaults. */
export type GallerySettings = Record<string, number | string | boolean | null>;

/** The fields that relabelling changes. `name` is the view's own. */
export interface ViewLabel extends Label {
  name: string;
  /** Camera to map, for a frame of a place: a row-major 4 × 4 matrix. A label without one keeps the view's. */
  cameraPose?: number[];
}

/** What a gallery knows of a view without reading its source. */
export interface ViewMetadata extends ViewLabel {
  domain: Domain;
  /** Equal for equal sources. */
  fingerprint: string;
  /** The object's frame in this view, as given at enrolment: a row-major 4 × 4 matrix. */
  objectPose?: number[];
  /** Absent in files written by release 0.2.0. */
  pointCount?: number;
  /** Set for a mesh. */
  triangleCount?: number;
  /** Set for an object, except in files written by release 0.2.0. */
  sourceHeader?: SourceHeader;
}

export interface GalleryView extends View, ViewMetadata {}

/** Not reused within a store. */
export type ViewId = number;

export interface ListedView extends ViewMetadata {
  id: ViewId;
}

export interface StoredView extends GalleryView, ListedView {}

const CAMERA_FIELDS = ['fx', 'fy', 'cx', 'cy', 'depthScale'] as const;

export async function computeFingerprint(source: Source): Promise<string> {
  const parts =
    source.kind === 'cloud'
      ? [source.positions, Float64Array.of(...source.origin, ...source.viewpoint)]
      : [
          source.depth,
          source.mask,
          Float64Array.of(
            source.width,
            ...CAMERA_FIELDS.map((name) => source.camera[name]),
            ...(source.camera.distortion ?? []),
          ),
        ];
  const mesh = getMesh(source);
  const meshParts = mesh ? [mesh.positions, mesh.indices] : [];
  const digests = await Promise.all(
    [...parts, source.colors, ...meshParts].map((part) => computeSha256(part ?? new Uint8Array())),
  );
  const digest = await computeSha256(Uint8Array.from(digests.flat()));
  return Uint8Array.from(digest).toBase64();
}

async function computeSha256(bytes: ArrayBufferView): Promise<number[]> {
  return [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as ArrayBufferView<ArrayBuffer>))];
}

export async function addFingerprints<V extends View>(views: V[]): Promise<(V & ViewMetadata)[]> {
  const results: (V & ViewMetadata)[] = [];
  for (const view of views) results.push({ ...view, fingerprint: await computeFingerprint(view.source) });
  return results;
}

/** A copy of `view` with only its metadata, and without fields that are unset. */
export function pickMetadata(view: ViewMetadata): ViewMetadata {
  const {
    domain,
    name,
    object,
    category,
    fingerprint,
    uncategorized,
    objectPose,
    cameraPose,
    pointCount,
    triangleCount,
    sourceHeader,
  } = view;
  return {
    ...{ domain, name, object, category, fingerprint },
    ...(uncategorized && { uncategorized }),
    ...(objectPose && { objectPose: [...objectPose] }),
    ...(cameraPose && domain === 'places' && { cameraPose: [...cameraPose] }),
    ...(pointCount !== undefined && { pointCount }),
    ...(triangleCount !== undefined && { triangleCount }),
    ...(sourceHeader && { sourceHeader: sourceHeader }),
  };
}

/** Replaces every field of the label, including `uncategorized` where `label` omits it. */
export function replaceLabel(view: ListedView, label: ViewLabel): ListedView {
  const { name, object, category, uncategorized, cameraPose = view.cameraPose } = label;
  return { id: view.id, ...pickMetadata({ ...view, name, object, category, uncategorized, cameraPose }) };
}

/** An uncategorized view joins the object of its name, if `namesakes`, the views with that name, show only one. */
export function resolveCategory<V extends ViewMetadata>(view: V, namesakes: readonly ViewMetadata[] = []): V {
  if (!view.uncategorized || view.domain === 'places') return view;
  const objects = namesakes.filter(({ domain }) => domain === 'objects');
  if (new Set(objects.map(({ category }) => category)).size !== 1) return view;
  return { ...view, category: objects[0].category, uncategorized: objects.every((other) => other.uncategorized) };
}

/** Release 0.2.0 stored "no category" as a category equal to the name, and resolved it at every read. */
export function migrateCategory<V extends ViewMetadata>(view: V, earlierNamesakes?: readonly ViewMetadata[]): V {
  const uncategorized = view.domain === 'objects' && view.category === view.object;
  return resolveCategory({ ...view, uncategorized }, earlierNamesakes);
}
