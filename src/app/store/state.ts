import { create } from 'zustand';
import {
  type Bounds,
  DEFAULT_METHODS,
  DEFAULT_SETTINGS,
  type Evaluation,
  type MethodName,
  type ParameterSweep,
  type ScanHandle,
  type SceneLayout,
  type Settings,
  VARIANTS,
} from '../../client';
import type { Match, Verdict } from '../../data/answer';
import type { Units } from '../../data/cloud';
import { formatDiagnostic, type Problem } from '../../data/errors';
import type { Progress } from '../../data/job';
import type { Pose } from '../../data/pose';
import type { Domain } from '../../data/view';
import type { Overrides } from '../../formats/datasets/entry';
import type { NamedGallery } from '../../gallery/named-galleries';
import type { SceneReport } from '../../report/answers';

/** A scan that the engine holds, or with a positive id a view of the open gallery. Its points stay in the worker. */
export interface ScanItem extends ScanHandle {
  simulated?: boolean;
  /** From the real samples, which like the simulated views are never stored. */
  sample?: boolean;
}

export type EngineStatus =
  | { status: 'starting' }
  | { status: 'unsupported'; cause: string }
  | { status: 'ready'; name: string; software: boolean };

export interface Task {
  id: number;
  progress: Progress;
  cancel: () => void;
}

/** Other ways to read files, in groups of which each sets one option. */
export interface OverrideChoices {
  groups: { label: string; choices: { title: string; overrides: Overrides; current?: boolean }[] }[];
  choose: (overrides: Overrides) => void;
}

/** A message in the corner of the page. */
export interface Notice {
  id: number;
  text: string;
  /** What it is about, if later events can outdate it. */
  topic?: 'readings' | 'scenes' | 'relabel' | 'address' | 'skipped';
  /** The paths of the files that it asks about. */
  questionPaths?: string[];
  /** Otherwise it closes after a timeout. */
  persistent?: boolean;
  action?: { title: string; run: () => void };
  /** Ways to read some files. Choosing one closes the notice. */
  choices?: OverrideChoices;
  /** Called when the notice closes without its action having been taken. */
  onClose?: () => void;
}

export interface RankedItem extends Omit<Match, 'view'> {
  item: ScanItem;
}

export interface Ranking {
  /** The method's matches, then those of each of its baselines. */
  lists: RankedItem[][];
  verdict: Verdict | null;
  /** Camera to map, for a known place whose frames have poses. */
  cameraPose?: Pose | null;
  usedColor: boolean;
  milliseconds: number;
}

/** A ranking, with the inputs that it was computed from. */
export interface RankingResult extends Ranking {
  query: ScanItem;
  gallery: ScanItem[];
  method: MethodName;
  settings: Settings;
}

/** What was found in a scene, with the inputs that it was computed from. */
export interface SceneResult extends Omit<SceneLayout, 'segments'> {
  /** A ranking is empty if the gallery is. */
  segments: { item: ScanItem; bounds: Bounds; ranking: Ranking }[];
  /** The segments' items. */
  items: ScanItem[];
  /** For each point, an index into `segments`, or −1. */
  labels: Int32Array;
  /** As the command line prints it. Its objects are in the order of `segments`. */
  report: SceneReport;
  query: ScanItem;
  gallery: ScanItem[];
}

/** The piece of a scene that is ranked and can be named: a segment, several joined, or points that were cut out. */
export interface ScenePart {
  item: ScanItem;
  segments: number[];
  /** For each point of the scene, 1 if it belongs. */
  flags: Uint8Array;
}

export interface EvaluationState {
  report: Evaluation<MethodName>;
  sweeps: ParameterSweep[];
  settings: Settings;
  /** In the order of the report's lists. */
  queries: ScanItem[];
  gallery: ScanItem[];
  /** The domain's gallery as it was, if that is what was evaluated. */
  source?: ScanItem[];
  /** Of the files that were left out. */
  problems?: Problem[];
}

/** Queries of an evaluation that are open in the viewer, one at a time. */
export interface Inspection {
  queries: number[];
  position: number;
  /** A gallery view to show instead of the query's top match. */
  view?: number;
}

/** What objects and places each have of their own. */
export interface DomainState {
  method: MethodName;
  gallery: ScanItem[];
  queries: ScanItem[];
  query: ScanItem | null;
  result: RankingResult | null;
  /** The match in the viewer, unless it is the best. */
  selectedMatch: ScanItem | null;
  /** These three are for a query that is a scene. */
  scene: SceneResult | null;
  part: ScenePart | null;
  /** The crop box. While it is open, no part is picked. */
  crop: Bounds | null;

  /** The views of an evaluation that is under way. */
  pendingEvaluation: Record<'gallery' | 'queries', ScanItem[]> | null;
  evaluation: EvaluationState | null;
  selectedMethod: MethodName;
  inspection: Inspection | null;
}

export interface State extends Record<Domain, DomainState> {
  engine: EngineStatus;
  domain: Domain;
  tab: 'recognise' | 'results' | 'map' | 'play' | 'speed' | 'evaluate';
  tasks: Task[];
  problems: string[];
  notices: Notice[];
  galleries: NamedGallery[];
  /** The stored gallery whose views are in the domain states. Null if the browser stores nothing. */
  openGallery: NamedGallery | null;
  /** Whether the browser has promised not to clear what is stored. */
  persistent: boolean;
  settings: Settings;
  /** Of the clouds that are opened next. Undefined for each cloud's to be inferred. */
  units: Units | undefined;
  /** The names of the presets. They come with the first files. */
  cameras: string[];
  byHeight: boolean;
}

function createDomainState(method: MethodName): DomainState {
  const selection = {
    gallery: [],
    queries: [],
    query: null,
    result: null,
    selectedMatch: null,
    scene: null,
    part: null,
    crop: null,
  };
  return { method, ...selection, pendingEvaluation: null, evaluation: null, selectedMethod: method, inspection: null };
}

const IDLE_POLL_MS = 500;

export const useStore = create<State>(() => ({
  engine: { status: 'starting' },
  domain: 'objects',
  tab: 'recognise',
  tasks: [],
  problems: [],
  notices: [],
  galleries: [],
  openGallery: null,
  persistent: false,
  settings: DEFAULT_SETTINGS,
  units: undefined,
  cameras: [],
  byHeight: false,
  objects: createDomainState(DEFAULT_METHODS.objects),
  places: createDomainState(DEFAULT_METHODS.places),
}));

export const { getState, setState } = useStore;

/** Reads from the state of the current domain. */
export function useDomainState<T>(select: (domainState: DomainState) => T): T {
  return useStore((state) => select(state[state.domain]));
}

/** Work that takes time names its domain, since the user may have switched meanwhile. */
export function setDomainState(
  change: Partial<DomainState> | ((domainState: DomainState) => Partial<DomainState>),
  domain = getState().domain,
): void {
  const domainState = getState()[domain];
  setState({ [domain]: { ...domainState, ...(typeof change === 'function' ? change(domainState) : change) } });
}

/** A problem that an option resolves is left out, since the page asks about it with buttons. */
export function reportProblems(reported: (Problem | string)[]): void {
  const problems = reported.flatMap((problem) => {
    if (typeof problem === 'string') return problem;
    return problem.code === 'ambiguous-input' ? [] : formatDiagnostic(problem, () => undefined);
  });
  if (problems.length > 0) setState((state) => ({ problems: [...new Set([...state.problems, ...problems])] }));
}

export function isBusy({ tasks, engine }: State): boolean {
  return tasks.length > 0 || engine.status === 'starting';
}

/** Calls `callback`, in a task of its own, once the engine has no job. */
export function runWhenIdle(callback: () => void): void {
  setTimeout(() => (getState().tasks.length === 0 ? callback() : runWhenIdle(callback)), IDLE_POLL_MS);
}

export function getIds(items: ScanItem[]): number[] {
  return items.map(({ id }) => id);
}

/** The view that the ranking is for. */
export function getRankedScan({ query, part }: DomainState): ScanItem | null {
  return query?.scene ? (part?.item ?? null) : query;
}

/** Whether the query is a scene that has not been searched with the current gallery. */
export function isSceneOutdated({ query, gallery, scene }: DomainState): boolean {
  return Boolean(query?.scene) && (scene?.gallery !== gallery || scene.query !== query);
}

export function isStored({ id }: Pick<ScanItem, 'id'>): boolean {
  return id > 0;
}

/** The demos' views are never stored, and are replaced by the user's own. */
export function isDemo(item?: ScanItem | null): boolean {
  return Boolean(item?.simulated || item?.sample);
}

export function isSimulated(gallery: ScanItem[]): boolean {
  return gallery.some(({ simulated }) => simulated);
}

export function isDefaultMethod(method: MethodName): boolean {
  return method === DEFAULT_METHODS[VARIANTS[method].domain];
}
