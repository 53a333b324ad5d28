import { type Cloud, convertToMetres, UNITS, type Units } from '../data/cloud';
import { AmbiguityError, InputError, type InputErrors, recordInputError, withErrorContext } from '../data/errors';
import { findValidPixels } from '../data/frame';
import type { Job } from '../data/job';
import { computeQuantile, sampleIndices } from '../data/lists';
import { getMesh } from '../data/mesh';
import { formatSize } from '../data/quantities';
import { computePixelRectangle, type PixelRectangle } from '../data/regions';
import { countPoints, type Source, type SourceHeader } from '../data/source';
import { getMainPath, type LoadedView } from '../formats/datasets/entry';
import { convertToClouds } from '../geometry/batch';
import type { Gpu } from '../gpu/gpu';
import { removeInvalidPoints, removePlaceholderColor, removePlaceholderDepth } from './clean';
import { findObjectGap, measureCloud, measureSize } from './measure';
import type { ScenePart } from './scene-parts';
import { downsampleSource, isDense } from './thinning';
import { inferUnits, isInMetres, type SizePrior } from './units';
import { computeSensorDistance, hasSensor, resolveObjectViewpoint, resolveSceneViewpoint } from './viewpoint';

/** The number of gallery views whose sizes are measured. */
const MAX_MEASURED_VIEWS = 200;

export interface NormalizationOptions extends Job, Pick<SizePrior, 'scene'> {
  /** Known objects, whose sizes help to infer units. */
  gallery?: readonly { source: Source; sourceHeader?: SourceHeader }[];
}

export interface NormalizedView extends LoadedView {
  /** A cloud's diameter without outliers, in metres. */
  size?: number;
  /** Set if a cloud that should be one object holds several: the distance between them, in metres. */
  objectGap?: number;
  /** The point count before downsampling, if the view was downsampled. */
  thinnedFrom?: number;
  /** For each point of a scene that was downsampled, how many of the original points it replaces. */
  pointWeights?: Float32Array;
  /** The extent of a frame's points, if it was downsampled to a cloud. */
  pixels?: PixelRectangle;
  /** The pixel of a frame whose object is still to be cut out. */
  at?: [x: number, y: number];
  /** Set for a scene that no known sensor position sees whole. Such a scene is not downsampled. */
  parts?: ScenePart[];
}

/** Converts loaded views to what the methods expect: metres, a viewpoint, and about a Kinect's point spacing. */
export async function normalizeViews(
  gpu: Gpu,
  loaded: LoadedView[],
  options: NormalizationOptions = {},
): Promise<InputErrors & { views: NormalizedView[] }> {
  const { scene = false, gallery = [], signal } = options;
  const errors: InputErrors = { problems: [], questions: [] };
  const normalized = new Map<LoadedView, NormalizedView>();
  let gallerySizes: number[] | undefined;
  const normalizeAll = async (views: LoadedView[], peerSizes: number[], deferred?: LoadedView[]): Promise<void> => {
    const getPrior = (): SizePrior => {
      gallerySizes ??= measureSizes(gallery);
      const sizes = [...gallerySizes, ...peerSizes];
      return { scene, sizes: sizes.length > 0 ? [computeQuantile(sizes, 0), computeQuantile(sizes, 1)] : undefined };
    };
    for (const [done, view] of views.entries()) {
      signal?.throwIfAborted();
      options.onProgress?.({ stage: 'Preparing', done, total: views.length });
      const path = getMainPath(view.entry);
      try {
        normalized.set(view, await withErrorContext(path, () => normalizeView(gpu, view, getPrior, options)));
      } catch (error) {
        if (deferred && error instanceof AmbiguityError) deferred.push(view);
        else recordInputError(errors, path, error);
      }
    }
  };

  // Clouds of one batch have similar sizes, so the unambiguous ones are a prior for the others.
  const ambiguous: LoadedView[] = [];
  await normalizeAll(loaded, [], ambiguous);
  await normalizeAll(
    ambiguous,
    [...normalized.values()].flatMap(({ size }) => size ?? []),
  );
  return { ...errors, views: loaded.flatMap((view) => normalized.get(view) ?? []) };
}

export function formatObjectGap(objectGap: number): string {
  return `holds two things or more, with a gap of ${formatSize(objectGap)} between them`;
}

async function normalizeView(
  gpu: Gpu,
  given: NormalizedView,
  getPrior: () => SizePrior,
  { scene = false, signal }: NormalizationOptions,
): Promise<NormalizedView> {
  const view = given.source.kind === 'frame' ? { ...given, source: removePlaceholderDepth(given.source) } : given;
  if (view.domain === 'places') return view;
  const mesh = getMesh(view.source);
  if (mesh) return { ...view, ...(await (await import('./meshes/mesh-cloud')).normalizeMesh(mesh, view)) };
  if (view.at) {
    const { selectObject } = await import('./selection/select-object');
    return normalizeView(gpu, { ...view, source: selectObject(view.source, view.at), at: undefined }, getPrior, {
      signal,
    });
  }
  if (view.source.kind === 'frame' && view.source.hasMultipleObjects && !scene)
    throw new InputError('has a mask that labels several things. Give a mask of one object, or detect them as a scene');
  const { spacing, ...result } =
    view.source.kind === 'cloud'
      ? normalizeCloud(view.source, view.units, getPrior, scene)
      : { source: view.source, spacing: undefined, parts: undefined };
  const { source } = result;
  // A scene's labels refer to its pixels, so its frame stays whole.
  if (result.parts || (scene && source.kind === 'frame') || !isDense(source, spacing)) return { ...view, ...result };
  const [cloud] = await gpu.run((scope) => convertToClouds(scope, [source]), signal);
  const pixels = source.kind === 'frame' ? computePixelRectangle(findValidPixels(source), source.width) : undefined;
  const downsampled = await downsampleSource(gpu, cloud, { signal, hasWeights: scene });
  return { ...view, ...result, ...downsampled, pixels, thinnedFrom: countPoints(source) };
}

/** With `givenUnits`, `input` has been converted to metres already. */
function normalizeCloud(
  input: Cloud,
  givenUnits: Units | undefined,
  getPrior: () => SizePrior,
  isScene: boolean,
): Pick<NormalizedView, 'source' | 'units' | 'size' | 'objectGap' | 'parts'> & { spacing: number } {
  const valid = removePlaceholderColor(removeInvalidPoints(input));
  if (countPoints(valid) === 0) throw new InputError('holds no points but 0 0 0');
  const raw = measureCloud(valid);
  const distance = computeSensorDistance(valid, raw);
  const units = givenUnits || isInMetres(valid, raw, distance) ? 'm' : inferUnits({ ...raw, distance }, getPrior());
  const cloud = convertToMetres(valid, units);
  const measurements = units === 'm' ? raw : measureCloud(cloud);
  const isSensorPlausible = hasSensor(valid, distance && distance * UNITS[units]);
  const { size, spacing } = measurements;
  const dimensions = { units: givenUnits ?? units, size, spacing };
  if (isScene)
    return { ...dimensions, objectGap: undefined, ...resolveSceneViewpoint(cloud, measurements, isSensorPlausible) };
  const source = resolveObjectViewpoint(cloud, measurements, isSensorPlausible);
  return { ...dimensions, source, objectGap: findObjectGap(measurements) };
}

function measureSizes(gallery: NonNullable<NormalizationOptions['gallery']>): number[] {
  return sampleIndices(gallery.length, MAX_MEASURED_VIEWS).map(
    (i) => gallery[i].sourceHeader?.size ?? measureSize(gallery[i].source),
  );
}
