import { type InputErrors, withErrorContext } from '../data/errors';
import type { Frame } from '../data/frame';
import type { Job } from '../data/job';
import { convertGeometryToMetres, getMesh } from '../data/mesh';
import { formatSize } from '../data/quantities';
import { countPoints, requirePlaceFrame } from '../data/source';
import { getMainPath, type Overrides } from '../formats/datasets/entry';
import type { Gpu } from '../gpu/gpu';
import { isScene } from '../methods/patches/scenes/split';
import { type NormalizationOptions, normalizeViews } from '../preprocessing/normalize';
import { formatCount } from '../report/plurals';
import { alignSource } from './align-source';
import type { DatasetOptions } from './api';
import type { EngineContext } from './context';
import type { ScanRecord } from './scan-registry';

/** In metres. A smaller cloud has no room for a table, and a larger one is no household object. */
const SCENE_SIZE = { min: 0.2, max: 1.5 };
/** The fraction of a frame's pixels with depth, above which it is a scene. Depth blanked around an object fills less. */
const FULL_FRAME_FRACTION = 0.5;

export interface ScanOptions extends Job, Pick<DatasetOptions, 'scene'> {
  /** The gallery objects whose sizes help to infer units. Called only if a cloud has none. */
  getSizeReferences?: () => Promise<NormalizationOptions['gallery']>;
}

/** Normalises the scans that need it, keeps their order, and leaves out the bad ones. Notifies of what it assumed. */
export async function normalizeScans(
  context: EngineContext,
  given: ScanRecord[],
  { scene = false, getSizeReferences, signal, onProgress }: ScanOptions,
): Promise<InputErrors & { scans: ScanRecord[] }> {
  const scans = await Array.fromAsync(given, (scan) => alignScan(context, scan, { signal }));
  for (const { domain, entry, source } of scans)
    if (domain === 'places') await withErrorContext(getMainPath(entry), () => requirePlaceFrame(source));
  const raw = scans.filter(({ normalized }) => !normalized);
  if (raw.length === 0) return { scans, problems: [], questions: [] };

  for (const notice of raw.flatMap(({ notices = [] }) => notices)) context.notify(notice);
  const gpu = await context.getGpu();
  const needsUnits =
    scene !== true && raw.some(({ source, units }) => source.kind === 'cloud' && !getMesh(source) && !units);
  const inputs = new Map(raw.map((scan) => [scan.entry, scene || scan.at ? removeSceneMask(scan) : scan]));
  const gallery = needsUnits ? await getSizeReferences?.() : undefined;
  const options = { signal, onProgress, gallery, scene: scene === true };
  const { views, ...errors } = await normalizeViews(gpu, [...inputs.values()], options);
  const results = new Map<ScanRecord['entry'], ScanRecord>();
  for (const [done, view] of views.entries()) {
    const input = inputs.get(view.entry) as ScanRecord;
    if (scene === 'auto') onProgress?.({ stage: 'Preparing', done, total: views.length });
    const isFound = scene === 'auto' && !input.scene && (await isProbableScene(gpu, view, signal));
    // A scene without a sensor position is viewed from elsewhere than an object. Its units are already inferred.
    const isSceneByMask = scene === 'auto' && input.scene;
    const repeated =
      (isFound || isSceneByMask) && view.source.kind === 'cloud' ? [input.units ? input : applyUnits(input, view)] : [];
    const [result = view] = (await normalizeViews(gpu, repeated, { signal, scene: true })).views;
    results.set(view.entry, {
      ...result,
      notices: undefined,
      normalized: true,
      scene: scene === true || input.scene || isFound,
    });
  }

  // A mesh has no sensor whose range would confirm metres, so its units are always shown.
  const scaled = [...results.values()].filter(
    ({ units = 'm', entry, source }) => (units !== 'm' || getMesh(source)) && !inputs.get(entry)?.units,
  );
  for (const [units, [{ entry, size = 0 }, ...others]] of Map.groupBy(scaled, (view) => view.units)) {
    const noun = others.some(({ source }) => getMesh(source)) ? 'other file' : 'other cloud';
    const rest = others.length > 0 ? `, as were ${formatCount(others.length, noun)}` : '';
    const detail = `read in ${units} (${formatSize(size)} across)${rest}`;
    context.notify({ code: 'inferred-units', path: getMainPath(entry), detail, option: 'units' });
  }
  const thinnedCount = [...results.values()].filter(({ thinnedFrom }) => thinnedFrom).length;
  if (thinnedCount > 0) {
    const detail = `Thinned ${formatCount(thinnedCount, 'dense scan')} to about a Kinect's spacing`;
    context.notify({ code: 'thinned', detail });
  }
  return { ...errors, scans: scans.flatMap((scan) => (scan.normalized ? scan : (results.get(scan.entry) ?? []))) };
}

async function alignScan(context: EngineContext, scan: ScanRecord, job: Job): Promise<ScanRecord> {
  const source = await withErrorContext(getMainPath(scan.entry), () => alignSource(context, scan.source, job));
  return source === scan.source ? scan : { ...scan, source, frame: scan.frame && (source as Frame) };
}

export function applyUnits(scan: ScanRecord, { units }: Overrides): ScanRecord {
  return units && scan.source.kind === 'cloud'
    ? { ...scan, source: convertGeometryToMetres(scan.source, units), units }
    : scan;
}

/** A query is a cloud: a mesh's vertices, or its surface samples if it has been normalised. */
export function removeMesh(scan: ScanRecord): ScanRecord {
  if (!('mesh' in scan.source)) return scan;
  const { mesh: _, ...source } = scan.source;
  return { ...scan, source, notices: undefined, descriptions: {} };
}

/** A mask that labels several objects marks a scene, and would hide the plane that they stand on. */
function removeSceneMask(scan: ScanRecord): ScanRecord {
  if (scan.domain === 'places' || scan.source.kind === 'cloud') return scan;
  const { hasMultipleObjects, ...frame } = scan.source;
  return hasMultipleObjects ? { ...scan, source: { ...frame, mask: null }, scene: true } : scan;
}

async function isProbableScene(
  gpu: Gpu,
  { domain, source, size = 0, objectGap }: ScanRecord,
  signal?: AbortSignal,
): Promise<boolean> {
  if (domain === 'places' || getMesh(source)) return false;
  if (objectGap) return true;
  if (source.kind === 'frame') {
    if (source.mask) return false;
    if (countPoints(source) > FULL_FRAME_FRACTION * source.depth.length) return true;
  } else if (size < SCENE_SIZE.min || size > SCENE_SIZE.max) return size > SCENE_SIZE.max;
  return gpu.run((scope) => isScene(scope, source), signal);
}
