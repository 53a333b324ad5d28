// The library as a thread without the engine sees it: the connection, the types of calls and answers, and the tables
// that name and describe their options. The page's interface imports the library only from here.
import type { Engine, EngineOptions } from './engine/api';
import { callRemote, type Port } from './engine/remote';

export { formatDiagnostic, GpuError, InputError } from './data/errors';
export type * from './engine/api';
export type { BenchmarkRow } from './engine/benchmark/benchmark';
export * from './engine/catalog';
export { SWEEPS, type Sweep } from './engine/evaluation/curves';
export type { Evaluation, EvaluationRow } from './engine/evaluation/evaluation';
export { findLabelProblem } from './engine/evaluation/label-check';
export type { Level, Outcome, Rate } from './engine/evaluation/scores';
export type { ParameterName, ParameterSweep } from './engine/evaluation/sweeps';
export { chooseLandmarks, computeEmbedding, type Embedding, type MapPoint } from './engine/map/embedding';
export { type LabelOutlier, LabelOutlierDetector } from './engine/map/label-outliers';
export type * from './engine/poses/api';
export type { Thumbnail } from './engine/thumbnail';
export type * from './engine/tracking/api';
export type { ImportResult } from './gallery/transfer';
export type { KernelTime } from './gpu/kernel-profiler';
export type { DistanceName } from './matching/distances';
export type * from './methods/explanation';
export type { FeatureDetails } from './methods/feature-details';
export { areSettingsEqual, formatSettingDifferences } from './methods/gallery-settings';
export type * from './methods/projection';
export {
  DEFAULT_SETTINGS,
  resolveSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
} from './methods/settings';
export type { MethodName, ObjectMethod, PlaceMethod } from './methods/table';

/** Opens an engine on the thread that calls `serveEngine` at the other end of `port`. It has the same calls. */
export function connectEngine<Remote extends Engine = Engine>(
  port: Port,
  options: Pick<EngineOptions, 'onNotice' | 'onDiagnostic'> = {},
): Promise<Remote> {
  return callRemote(port, 'openEngine', options);
}
