import { InputError } from '../data/errors';
import { DEFAULT_SETTINGS, type SettingName, type Settings } from '../methods/settings';
import type { DatasetOptions, DetectOptions, EngineOptions, EnrollOptions, RankOptions } from './api';
import type { DescribeOptions } from './describe';
import type { TrackOptions } from './live/api';
import type { PoseEvaluationOptions } from './poses/api';
import type { RecordingOptions } from './recording-api';
import type { MeshSceneOptions } from './simulate-scene';
import type { FrameOptions } from './tracking/api';

type OptionName =
  | keyof (EngineOptions & DatasetOptions & DetectOptions & EnrollOptions & RankOptions<string> & DescribeOptions)
  | keyof (FrameOptions & TrackOptions)
  | keyof RecordingOptions
  | 'index'
  | keyof (MeshSceneOptions & PoseEvaluationOptions)
  | 'create'
  | 'enrolling'
  | 'ids'
  | 'start'
  | 'count';

/** The options of all calls, so that one object can serve several. `copy` marks those whose values are mutable data. */
const OPTIONS: Record<OptionName, 'copy' | 'share'> = {
  allowEmpty: 'share',
  chronological: 'share',
  container: 'share',
  camera: 'share',
  count: 'share',
  create: 'share',
  createWorker: 'share',
  crop: 'copy',
  descriptor: 'share',
  depthScale: 'share',
  detailed: 'share',
  device: 'share',
  domain: 'share',
  enrolling: 'share',
  frameId: 'share',
  ids: 'copy',
  instanceCounts: 'copy',
  index: 'share',
  ignoreMeshColor: 'share',
  joinNamesakes: 'share',
  keypoints: 'copy',
  labels: 'share',
  layout: 'share',
  meshes: 'share',
  method: 'share',
  methods: 'copy',
  normals: 'copy',
  object: 'copy',
  objects: 'copy',
  onDiagnostic: 'share',
  onFrame: 'share',
  onNotice: 'share',
  onProblem: 'share',
  onProgress: 'share',
  overrides: 'copy',
  overridesByPath: 'copy',
  paths: 'copy',
  picture: 'share',
  protocolStep: 'share',
  publish: 'share',
  rectified: 'share',
  scene: 'share',
  searchInterval: 'share',
  seed: 'share',
  settings: 'copy',
  signal: 'share',
  skip: 'share',
  stamp: 'copy',
  start: 'share',
  streaming: 'share',
  target: 'copy',
  targetFrame: 'share',
  top: 'share',
  topic: 'copy',
  units: 'share',
};

/** Rejects a misspelt key, which would otherwise leave its default in force. */
export function assertKnownKeys(given: object, knownKeys: readonly string[], kind: string): void {
  const unknownKey = Object.keys(given).find((key) => !knownKeys.includes(key));
  if (unknownKey !== undefined)
    throw new InputError(`There is no ${kind} "${unknownKey}". They are ${knownKeys.join(', ')}`, {
      code: 'unknown-option',
    });
}

/** Validates a call's options and copies them, since the caller may change them while the call is queued. */
export function copyOptions<Options extends object>(options: Options = {} as Options): Options {
  assertKnownKeys(options, Object.keys(OPTIONS), 'option');
  validateSettings((options as RankOptions<string>).settings ?? {});
  const entries = Object.entries(options).map(([name, value]) => [
    name,
    OPTIONS[name as OptionName] === 'copy' ? structuredClone(value) : value,
  ]);
  return Object.fromEntries(entries);
}

/** Checks names and types. The ranges are checked when the settings are merged with the gallery's. */
function validateSettings(settings: Partial<Settings>): void {
  assertKnownKeys(settings, Object.keys(DEFAULT_SETTINGS), 'setting');
  for (const [name, value] of Object.entries(settings)) {
    const expectedType = typeof (DEFAULT_SETTINGS[name as SettingName] ?? 0);
    if (value !== undefined && value !== null && typeof value !== expectedType)
      throw new InputError(`The setting ${name} must be a ${expectedType}, not a ${typeof value}`);
  }
}
