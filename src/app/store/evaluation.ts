import {
  DEFAULT_METHODS,
  findLabelProblem,
  InputError,
  type LabelledScan,
  PAPER_METHODS,
  type ParameterName,
} from '../../client';
import type { Job } from '../../data/job';
import type { Domain } from '../../data/view';
import { groupBySplit } from '../../formats/datasets/splits';
import { PAPER_FRAME_STEP } from '../../formats/datasets/washington';
import type { DroppedFile } from '../shell/files';
import { addOverrides, type Drop, readDrop } from './drops';
import { engine, getGallery, getStoredGallery, releaseScans, runTask } from './engine';
import { reportInputErrors } from './readings';
import {
  type EvaluationState,
  getState,
  isSimulated,
  isStored,
  type ScanItem,
  setDomainState,
  setState,
  useStore,
} from './state';

type EvaluationInput = Pick<EvaluationState, 'gallery' | 'queries' | 'source' | 'problems'>;

const controllers: Partial<Record<Domain, AbortController>> = {};

/** Cancels the domain's earlier task, whose result must not overwrite the next one's. */
function replaceController(domain: Domain): AbortController {
  controllers[domain]?.abort();
  controllers[domain] = new AbortController();
  return controllers[domain];
}

export function evaluateFiles(files: DroppedFile[]): Promise<void> {
  const { domain, byHeight } = getState();
  const protocolStep = byHeight && domain === 'objects' ? PAPER_FRAME_STEP : undefined;
  return evaluateDrop({ files, domain, protocolStep, scene: false });
}

/** A data set that raises a question waits for the answer, since scores without some files would mislead. */
function evaluateDrop(drop: Drop): Promise<void> {
  setState({ domain: drop.domain, tab: 'evaluate', problems: [] });
  return loadAndEvaluate(async (job) => {
    const read = await readDrop(drop, job, false);
    reportInputErrors(read, (overrides, paths) => evaluateDrop(addOverrides(drop, overrides, paths)));
    if (read.questions.length > 0) return void releaseScans(read.scans);
    const [gallery, queries] = groupBySplit(read.scans);
    return { gallery, queries, problems: read.problems };
  });
}

export function evaluateSimulated(): Promise<void> {
  return loadAndEvaluate(async (job, domain) => {
    const example = await engine.loadExample('evaluation', domain, job);
    const [gallery, queries] = [example.gallery, example.queries].map((scans) =>
      scans.map((scan) => ({ ...scan, simulated: true })),
    );
    return { gallery, queries };
  });
}

/** Matches each view of the gallery against the others. Stored views are held, so that an edit cannot disturb the run. */
export function evaluateGallery(): Promise<void> {
  return loadAndEvaluate(async (job, domain) => {
    const { openGallery, [domain]: domainState } = getState();
    const source = domainState.gallery;
    const stored = openGallery && source.some(isStored) ? await getStoredGallery(openGallery.id) : undefined;
    return { gallery: (await stored?.holdViews(domain, job)) ?? source, queries: [], source };
  });
}

/** With the current settings. */
export function evaluateAgain({ report, gallery, queries, source, problems }: EvaluationState): Promise<void> {
  return loadAndEvaluate(async () => ({ gallery, queries: report.leaveOneOut ? [] : queries, source, problems }));
}

// Scores of the gallery are never displayed once it has changed: they are computed again.
useStore.subscribe(() => {
  const { tab, domain, [domain]: domainState } = getState();
  const { evaluation, gallery } = domainState;
  if (tab !== 'evaluate' || !evaluation?.source || evaluation.source === gallery) return;
  if (domainState.pendingEvaluation) return setDomainState({ evaluation: null, inspection: null });
  closeEvaluation();
  if (canEvaluate(gallery)) void evaluateGallery();
});

export function canEvaluate(gallery: ScanItem[]): boolean {
  return gallery.length > 1 && !isSimulated(gallery);
}

async function loadAndEvaluate(
  load: (job: Job, domain: Domain) => Promise<EvaluationInput | undefined>,
): Promise<void> {
  const { domain, settings } = getState();
  const controller = replaceController(domain);
  const evaluation = await runTask(async (job) => {
    const input = await load(job, domain);
    if (!input?.gallery.length) return undefined;
    const { gallery, queries } = input;
    setDomainState({ pendingEvaluation: { gallery, queries } }, domain);
    const problem = findLabelProblem(gallery, queries);
    if (problem)
      throw new InputError(`${problem}, so scores would mean nothing. Give several views of several ${domain}`);
    const options = {
      ...job,
      settings,
      detailed: true,
      methods: [DEFAULT_METHODS[domain], ...PAPER_METHODS[domain]],
    };
    const report = await (await getGallery(gallery)).evaluate(toLabelledScans(queries), options);
    return { ...input, report, sweeps: [], settings, queries: report.leaveOneOut ? gallery : queries };
  }, controller);
  if (controllers[domain] === controller)
    setDomainState({ pendingEvaluation: null, ...(evaluation && { evaluation, inspection: null }) }, domain);
}

export async function runSweep(
  { report, gallery, queries, settings }: EvaluationState,
  parameter: ParameterName,
): Promise<void> {
  const { domain } = report;
  const scans = toLabelledScans(report.leaveOneOut ? [] : queries);
  const result = await runTask(
    async (job) => (await getGallery(gallery)).sweep(scans, parameter, { ...job, settings }),
    replaceController(domain),
  );
  const { evaluation } = getState()[domain];
  if (result && evaluation)
    setDomainState({ evaluation: { ...evaluation, sweeps: [...evaluation.sweeps, result] } }, domain);
}

export function closeEvaluation(): void {
  replaceController(getState().domain);
  setDomainState({ pendingEvaluation: null, evaluation: null, inspection: null });
}

export function inspectQueries(queries: number[], position = 0, view?: number): void {
  setDomainState({ inspection: { queries, position, view } });
}

function toLabelledScans(items: ScanItem[]): LabelledScan[] {
  return items.map(({ id }) => ({ scan: { id } }));
}
