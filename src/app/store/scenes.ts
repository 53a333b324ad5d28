import type { Bounds } from '../../client';
import type { Job } from '../../data/job';
import { sampleIndices } from '../../data/lists';
import type { ObjectReport } from '../../report/answers';
import { createInsideTest } from '../scene/crop';
import { useDraftName } from './draft';
import { engine, getGallery, releaseScans, runTask } from './engine';
import { showNotice } from './notices';
import { createRanking } from './ranking';
import type { ScanItem } from './state';
import { getState, type ScenePart, type SceneResult, setDomainState, useStore } from './state';

const OVERLAP_SAMPLE_COUNT = 20_000;

let detectionController = new AbortController();
let extractionController = new AbortController();
/** The part that the user has asked for, while it is being extracted. It resolves to null if that is cancelled or fails. */
let pendingPart: { segments: number[]; result: Promise<ScenePart | null> } | undefined;

/** Detects again whenever the query or the gallery changes. */
export function detectOnChange(): void {
  useStore.subscribe(({ objects }, { objects: before }) => {
    if (objects.query !== before.query || objects.gallery !== before.gallery) void detectQuery();
  });
}

export async function detectQuery(): Promise<void> {
  detectionController.abort();
  detectionController = new AbortController();
  const { signal } = detectionController;
  const { query, gallery, scene: last } = getState().objects;
  if (last && last.query !== query) showScene(null, null);
  const scene = query?.scene && (await runTask((job) => detectScene(query, gallery, job), detectionController));
  if (!scene) return;
  while (pendingPart) await pendingPart.result;
  if (signal.aborted) return releaseScans(scene.items);
  const current = getState().objects;
  setDomainState({ scene, part: current.scene && findSuccessorPart(current.part, current.scene, scene) }, 'objects');
}

async function detectScene(query: ScanItem, gallery: ScanItem[], job: Job): Promise<SceneResult> {
  job.onProgress?.({ stage: 'Detecting', done: 0, total: 1 });
  const [source, start] = [await getGallery(gallery), performance.now()];
  const report = await source.detect({ id: query.id }, { ...job, layout: true, allowEmpty: true });
  const { objects, planes, labels, layout } = report as Required<typeof report>;
  const segments = layout.segments.map(({ scan, bounds }, index) => {
    const ranking = createRanking([objects[index].ranking as ObjectReport], gallery, performance.now() - start);
    return { item: inheritOrigin(query, scan), bounds, ranking };
  });
  const plainReport = { objects: objects.map(({ ranking, ...object }) => object), planes };
  return { ...layout, segments, items: segments.map(({ item }) => item), labels, report: plainReport, query, gallery };
}

/** With `join`, adds the segment to those that are picked, or takes it out again. */
export async function pickSegment(scene: SceneResult, segment: number, join: boolean): Promise<void> {
  const picked = join ? ((pendingPart ?? getState().objects.part)?.segments ?? []) : [];
  if (!join && !getState().objects.part?.segments.includes(segment)) useDraftName.setState('');
  const segments = picked.includes(segment) ? picked.filter((other) => other !== segment) : [...picked, segment];
  if (segments.length < 2) return showScene(scene, segments.length > 0 ? createPart(scene, segments[0]) : null);
  await extractPart(scene, createFlags(scene, segments), segments);
}

export function clearPart(scene: SceneResult): void {
  showScene(scene, null);
}

/** Opens or moves the crop box, or with null closes it. */
export function setCrop(crop: Bounds | null): void {
  cancelExtraction();
  setDomainState({ crop, part: null }, 'objects');
}

/** Makes a part of the flagged points. */
export function extractPart(scene: SceneResult, flags: Uint8Array, segments: number[] = []): Promise<ScenePart | null> {
  cancelExtraction();
  const partName = segments.length > 0 ? `segments ${segments.map((s) => s + 1).join(' + ')}` : 'cut out';
  const result = runTask(
    (job) => engine.extractPoints({ id: scene.query.id }, flags, `${scene.query.name}, ${partName}`, job),
    extractionController,
  ).then((item) => {
    if (pendingPart?.result === result) pendingPart = undefined;
    const part = item ? { item: inheritOrigin(scene.query, item), segments, flags } : null;
    if (part) showScene(scene, part);
    return part;
  });
  pendingPart = { segments, result };
  return result;
}

/** The part that the user has asked for. An open crop box is cut out first. */
export async function resolvePart(): Promise<ScenePart | null> {
  const { scene, crop, part } = getState().objects;
  if (pendingPart) return pendingPart.result;
  if (!scene || !crop) return part;
  const isInside = createInsideTest(crop, scene.cloud);
  const flags = new Uint8Array(scene.labels.length).map((_, point) => Number(isInside(point)));
  if (flags.includes(1)) return extractPart(scene, flags);
  showNotice({ text: 'The crop box holds no points. Click the scene to move it there.' });
  return null;
}

function cancelExtraction(): void {
  extractionController.abort();
  extractionController = new AbortController();
  pendingPart = undefined;
}

function showScene(scene: SceneResult | null, part: ScenePart | null): void {
  cancelExtraction();
  setDomainState({ scene, part, crop: null }, 'objects');
}

function createPart(scene: SceneResult, segment: number): ScenePart {
  return { item: scene.segments[segment].item, segments: [segment], flags: createFlags(scene, [segment]) };
}

function createFlags({ labels }: SceneResult, segments: number[]): Uint8Array {
  return new Uint8Array(labels.length).map((_, point) => Number(segments.includes(labels[point])));
}

/** The flagged points among an even sample of a scene's. */
export function sampleFlaggedPoints(flags: Uint8Array): number[] {
  return sampleIndices(flags.length, OVERLAP_SAMPLE_COUNT).filter((point) => flags[point]);
}

/**
 * After a new detection, each picked segment is followed by the one that holds most of its points. Points that were
 * cut out stay, as do those of segments that are still apart.
 */
function findSuccessorPart(part: ScenePart | null, previous: SceneResult, scene: SceneResult): ScenePart | null {
  if (!part) return null;
  const points = sampleFlaggedPoints(part.flags).filter((point) => scene.labels[point] >= 0);
  const successors = part.segments.map((segment) => {
    const own = points.filter((point) => previous.labels[point] === segment);
    return [...Map.groupBy(own, (point) => scene.labels[point])].sort((a, b) => b[1].length - a[1].length).at(0)?.[0];
  });
  const segments = [...new Set(successors)].filter((segment) => segment !== undefined);
  if (segments.length === 1 && !successors.includes(undefined)) return createPart(scene, segments[0]);
  return { ...part, segments: segments.length > 1 ? segments : [], item: { ...part.item } };
}

/** A part of a demo's scene belongs to the demo. */
function inheritOrigin({ simulated, sample }: ScanItem, part: ScanItem): ScanItem {
  return { ...part, simulated, sample };
}
