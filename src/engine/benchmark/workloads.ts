import type { Frame } from '../../data/frame';
import type { Job } from '../../data/job';
import { range, sampleIndices } from '../../data/lists';
import { clearDescriptions, type View } from '../../data/view';
import { DESCRIPTORS } from '../../features/descriptors';
import type { Gpu } from '../../gpu/gpu';
import { getFrame } from '../../methods/frames';
import { createCodec } from '../../methods/set-distances/codecs';
import { ensureDescribed } from '../../methods/set-distances/describe';
import { DEFAULT_SETTINGS as settings } from '../../methods/settings';
import { getDefaultMethod, listPaperMethods } from '../../methods/table';
import { formatCount } from '../../report/plurals';
import { evaluateMethods } from '../evaluation/evaluation';
import { Recognizer } from '../recognizer';

const IN_COLOR = { settings, useColor: true };
const VIEWS_PER_OBJECT = 20;

/** A job that is ready to be timed, any number of times. */
export interface Workload {
  title: string;
  /** The clouds of a batch, so that a peer can be given the same. */
  views?: View[];
  run(): Promise<unknown>;
  release?(): void;
}

/** `count` views, spread over the given ones or repeating them. */
export function resizeList(views: View[], count: number): View[] {
  const picks = count <= views.length ? sampleIndices(views.length, count) : range(count);
  return [...picks].map((i) => ({ ...views[i % views.length] }));
}

export function createPfhrgbWorkload(gpu: Gpu, views: View[], job: Job = {}): Workload {
  return {
    title: `${formatCount(views.length, 'cloud')} to PFHRGB`,
    views,
    run: () => ensureDescribed(gpu, views.map(clearDescriptions), ['pfhrgb'], IN_COLOR, job),
  };
}

/** As in the paper, a third of the views are queries. */
export function createEvaluationWorkload(gpu: Gpu, views: View[], job: Job = {}): Workload {
  const selectSplit = (isQuery: boolean): View[] =>
    views.filter((_, i) => (i % 3 === 0) === isQuery).map(clearDescriptions);
  return {
    title: `The paper's ${listPaperMethods('objects').length} rows on ${formatCount(views.length, 'cloud')}`,
    run: () =>
      evaluateMethods(gpu, selectSplit(false), selectSplit(true), {
        ...job,
        methods: listPaperMethods('objects'),
        settings,
      }),
  };
}

export async function createRecognitionWorkload(
  gpu: Gpu,
  views: View[],
  count: number,
  job: Job = {},
): Promise<Workload> {
  const [query, ...others] = views;
  const options = { ...job, method: getDefaultMethod('objects'), settings, limit: 5 } as const;
  const distinct = resizeList(others, Math.min(count, others.length)).map(clearDescriptions);
  // Copies share their descriptions, so each view is described once.
  const warmUpRecognizer = new Recognizer(gpu, distinct);
  await warmUpRecognizer.recognize([clearDescriptions(query)], options).finally(() => warmUpRecognizer.release());
  const recognizer = new Recognizer(gpu, replicateViews(distinct, count));
  return {
    title: `One object against ${formatCount(count, 'view')}`,
    run: () => recognizer.recognize([clearDescriptions(query)], options),
    release: () => recognizer.release(),
  };
}

export function createDetectionWorkload(gpu: Gpu, frame: Frame, gallery: View[], job: Job = {}): Workload {
  const recognizer = new Recognizer(gpu, gallery.map(clearDescriptions));
  return {
    title: `A ${frame.width} × ${frame.height} frame to labelled objects, among ${formatCount(gallery.length, 'view')}`,
    run: () => recognizer.detect(frame, job),
    release: () => recognizer.release(),
  };
}

export function createLocationWorkload(gpu: Gpu, [query, ...gallery]: View[], job: Job = {}): Workload {
  const { width, height } = getFrame(query);
  const recognizer = new Recognizer(gpu, gallery.map(clearDescriptions));
  return {
    title: `A ${width} × ${height} frame to its place among ${formatCount(gallery.length, 'view')}`,
    run: () =>
      recognizer.recognize([clearDescriptions(query)], {
        ...job,
        method: getDefaultMethod('places'),
        settings,
        limit: 5,
      }),
    release: () => recognizer.release(),
  };
}

/** D7 compares statistics, whose size is the same for any set. So the sets are small and synthetic. */
export function createRankingWorkload(gpu: Gpu, view: View, count: number, job: Job = {}): Workload {
  const [key] = createCodec({ ...IN_COLOR, descriptor: 'pfhrgb' }).keys;
  const [query, ...distinct] = range(101).map((set) => {
    const descriptors = new Float32Array(2 * DESCRIPTORS.pfhrgb.length).map((_, i) => Math.sin((set + 1) * i) ** 2);
    return { ...view, descriptions: { [key]: { keypoints: Uint32Array.of(0, 1), descriptors } } };
  });
  const gallery = resizeList(distinct, count).map((own, i) => ({
    ...own,
    object: `${Math.floor(i / VIEWS_PER_OBJECT)}`,
  }));
  const recognizer = new Recognizer(gpu, gallery);
  return {
    title: `One query against ${formatCount(count, 'view')}, D7`,
    run: () => recognizer.recognize([query], { ...job, method: 'pfhrgb:d7', settings, limit: 5 }),
    release: () => recognizer.release(),
  };
}

/** Each repetition of `views` gets new object names. */
function replicateViews(views: View[], count: number): View[] {
  return resizeList(views, count).map((view, i) => ({
    ...view,
    object: `${view.object} ${Math.floor(i / views.length)}`,
  }));
}
