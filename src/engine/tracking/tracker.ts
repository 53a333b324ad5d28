import { InputError } from '../../data/errors';
import { parsePose } from '../../data/pose';
import { createPlaceReport, type PlaceReport } from '../../report/answers';
import type { Tracker } from '../api';
import { resolveObjectNames } from '../detection';
import type { Query } from '../query-scope';
import type { ScanRecord, ScanRegistry } from '../scan-registry';
import type { FrameOptions, TrackerOptions, TrackReport } from './api';
import { computeNextState, INITIAL_STATE, type TrackerState } from './step';
import { transformDetection, transformPlace } from './transform';

/** In seconds. A new object is then found within a second of video, at 4 frames a second or more. */
const DEFAULT_SEARCH_INTERVAL = 0.75;
/** A line of output for each frame should not list every place of a large map. */
const PLACE_MATCH_COUNT = 5;

/** What a tracker needs of its gallery. */
export interface TrackerHost {
  scans: ScanRegistry;
  query: Query;
  galleryName: string;
}

export function createTracker({ scans, query, galleryName }: TrackerHost, trackerOptions: TrackerOptions): Tracker {
  const { searchInterval = DEFAULT_SEARCH_INTERVAL } = trackerOptions;
  if (!(typeof searchInterval === 'number' && searchInterval >= 0))
    throw new InputError(`searchInterval must be 0 or more seconds, not ${searchInterval}`);
  let state = INITIAL_STATE;
  let isClosed = false;

  const locate = (record: ScanRecord, given: FrameOptions): Promise<PlaceReport | null> =>
    query('places', { ...given, allowEmpty: true }, async ({ views, recognizer, options, normalize }) => {
      if (views.length === 0 || record.source.kind !== 'frame' || !record.source.colors) return null;
      const frames = await normalize([{ ...record, domain: 'places' }]);
      const [answer] = await recognizer.recognize(frames, { ...options, limit: PLACE_MATCH_COUNT });
      return answer.matches.length > 0 ? createPlaceReport(answer) : null;
    });

  return {
    async track(scan, given = {}) {
      if (isClosed) throw new Error('The tracker is closed');
      const header = parseHeader(given);
      const record = scans.resolve(scan, 'objects');
      // Both queries join the gallery's queue at once, so frames are tracked in the order of their calls.
      const located = locate(record, given);
      const tracked = query('objects', { ...given, allowEmpty: true }, async (scope) => {
        const place = await located;
        const objects = resolveObjectNames(scope.views, galleryName, trackerOptions);
        const [scene] = await scope.normalize([record], { scene: true });
        const next = await computeNextState(state, scene, scope, { ...header, objects, searchInterval });
        scope.options.signal?.throwIfAborted();
        const report = createTrackReport(state, next, header, place);
        state = next;
        return report;
      });
      const [report] = await Promise.all([tracked, located]);
      scans.freeCopy(scan, record);
      return report;
    },
    async close() {
      isClosed = true;
    },
  };
}

type Header = Pick<TrackReport, 'stamp' | 'frameId'> & Pick<FrameOptions, 'target'>;

function parseHeader({ stamp = null, frameId = null, target }: FrameOptions): Header {
  if (stamp !== null && ![stamp.sec, stamp.nanosec].every(Number.isSafeInteger))
    throw new InputError('stamp must be {sec, nanosec}, in whole numbers');
  if (frameId !== null && typeof frameId !== 'string') throw new InputError('frameId must be a string');
  if (target && typeof target.frameId !== 'string') throw new InputError('target.frameId must be a string');
  return {
    stamp: stamp && { sec: stamp.sec, nanosec: stamp.nanosec },
    frameId,
    target: target ? { frameId: target.frameId, pose: parsePose(target.pose, 'target.pose') } : undefined,
  };
}

/** The report shares no array with the states, so the caller may change it. */
function createTrackReport(
  before: TrackerState,
  after: TrackerState,
  { stamp, frameId, target }: Header,
  place: PlaceReport | null,
): TrackReport {
  const objects = after.tracks.filter(({ isActive }) => isActive).map(({ id, report }) => ({ id, ...report }));
  const lost = before.tracks.filter(({ id, isActive }) => isActive && !objects.some((object) => object.id === id));
  return structuredClone({
    frame: before.frameCount,
    stamp,
    frameId: target?.frameId ?? frameId,
    objects: target ? objects.map((object) => transformDetection(target.pose, object)) : objects,
    lost: lost.map(({ id }) => id),
    place: place && target ? transformPlace(target.pose, place) : place,
  });
}
