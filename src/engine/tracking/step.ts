// One frame of tracking, as a function from a state to the next.
import type { StoredView } from '../../data/gallery';
import { composePoses, invertPose, type Pose } from '../../data/pose';
import type { Source } from '../../data/source';
import { createSceneReport, type MeasuredScene } from '../../report/answers';
import { detectInParts } from '../detect-parts';
import { measureScene } from '../measure-scene';
import type { QueryScope } from '../query-scope';
import type { ScanRecord } from '../scan-registry';
import type { FrameOptions } from './api';
import { mergeTracks } from './association';
import { addKeyframe } from './keyframes';
import { advanceTrack, type FrameStep, predictPose, type Track } from './tracks';

/** In seconds, between frames without stamps. */
const DEFAULT_FRAME_INTERVAL = 0.1;
/** For this many seconds after it is lost, an object is tried at its last pose, and searched for more often. */
const RECENT_LOSS_SECONDS = 3;
/** The share of the search interval that then applies. */
const RECENT_LOSS_INTERVAL_SHARE = 0.25;

export interface TrackerState {
  tracks: Track[];
  lastId: number;
  frameCount: number;
  /** Seconds of video since the first frame, and at the last search. They never run backwards. */
  time: number;
  lastSearchTime: number;
  /** Of the last frame. */
  header: Pick<FrameOptions, 'stamp' | 'target'>;
  /** The gallery's objects at the last frame. */
  views?: StoredView[];
}

export const INITIAL_STATE: TrackerState = {
  tracks: [],
  lastId: 0,
  frameCount: 0,
  time: 0,
  lastSearchTime: -Infinity,
  header: {},
};

export interface StepOptions extends Pick<FrameOptions, 'stamp' | 'target'> {
  objects?: string[];
  searchInterval: number;
}

export async function computeNextState(
  state: TrackerState,
  scene: ScanRecord,
  scope: QueryScope,
  { stamp, target, objects, searchInterval }: StepOptions,
): Promise<TrackerState> {
  const { views, recognizer, options } = scope;
  const last = state.header;
  const elapsed =
    stamp && last.stamp
      ? stamp.sec - last.stamp.sec + 1e-9 * (stamp.nanosec - last.stamp.nanosec)
      : DEFAULT_FRAME_INTERVAL;
  // A recording that loops sets the time back.
  const time = state.time + (elapsed > 0 ? elapsed : DEFAULT_FRAME_INTERVAL);
  const cameraMotion =
    target && target.frameId === last.target?.frameId
      ? composePoses(invertPose(target.pose), last.target.pose)
      : undefined;
  const step: FrameStep = { time, cameraMotion };

  const previous = views === state.views ? state.tracks : updateViews(state.tracks, views);
  const isRecent = ({ isActive, lastSeen }: Track): boolean => isActive || time - lastSeen < RECENT_LOSS_SECONDS;
  const followed = previous.filter(isRecent);
  const predictions = followed.map((track) => predictPose(track, step));
  const sightings = await recognizer.follow(scene.source, predictions, options);
  let tracks = previous.map((track) => advanceTrack(track, sightings[followed.indexOf(track)] ?? null, step));

  const hasNewLoss = tracks.some(({ isActive }, i) => !isActive && previous[i].isActive);
  const hasRecentLoss = tracks.some((track) => !track.isActive && isRecent(track));
  const interval = searchInterval * (hasRecentLoss ? RECENT_LOSS_INTERVAL_SHARE : 1);
  const hasTurned = tracks.some(({ needsKeyframe }, i) => needsKeyframe && !previous[i].needsKeyframe);
  const isSearchDue =
    views !== state.views || hasNewLoss || hasTurned || elapsed < 0 || time - state.lastSearchTime >= interval;
  if (isSearchDue && views.length > 0) {
    const detect = (part: Source) => recognizer.detect(part, { ...options, objects });
    const found = measureScene(scene, await detectInParts(scene, detect));
    tracks = mergeTracks(tracks, await createTracks(scene.source, found, scope, time), state.lastId).map((track) =>
      addKeyframe(track, scene.source, found),
    );
  }
  return {
    tracks,
    lastId: Math.max(state.lastId, ...tracks.map(({ id }) => id)),
    frameCount: state.frameCount + 1,
    time,
    lastSearchTime: isSearchDue ? time : state.lastSearchTime,
    header: { stamp, target },
    views,
  };
}

/** After an edit of the gallery, drops the tracks whose views were removed or relabelled. */
function updateViews(tracks: Track[], views: StoredView[]): Track[] {
  return tracks.flatMap((track) => {
    const view = views.find(({ id }) => id === track.view.id);
    return view?.object === track.view.object && view.category === track.view.category ? { ...track, view } : [];
  });
}

/** The named objects of a scene, as tracks without ids. They are refined as tracks are, so that their scores compare. */
async function createTracks(
  source: Source,
  found: MeasuredScene,
  { recognizer, options }: QueryScope,
  time: number,
): Promise<Track[]> {
  const tracks = createSceneReport(found).objects.flatMap((report, i): Track | [] => {
    if (report.object === null) return [];
    const view = found.detections[i].matches[0].view as StoredView;
    return { id: 0, view, pose: report.pose as Pose, report, keyframes: [], score: 0, isActive: true, lastSeen: time };
  });
  const predictions = tracks.map((track) => predictPose(track, { time }));
  const sightings = await recognizer.follow(source, predictions, options);
  return tracks.map((track, i) => (sightings[i] ? advanceTrack(track, sightings[i], { time }) : track));
}
