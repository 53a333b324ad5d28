// Merges the objects that a search found with those that are tracked.
import { computeSquaredDistance, dot } from '../../data/framing';
import { computeRotationAngle, type Pose } from '../../data/pose';
import type { Extent } from '../../data/regions';
import { getLabelKey } from '../../data/view';
import type { DetectionReport } from '../../report/answers';
import type { Track } from './tracks';

/** In metres, around a box. */
const BOX_MARGIN = 0.01;
/** A search's pose replaces a track's if it scores this many times as much, and sooner if only the track is in doubt. */
const RESEAT_SCORE_RATIO = { unambiguous: 0.9, other: 1.25 };
/** Correlations of print that differ by less are equal. */
const PRINT_NOISE = 0.1;
/** In degrees. */
const SAME_POSE_ANGLE = 10;
/** A search's box replaces a track's if it is this many times as large, and so shows more of the object. */
const BOX_GROWTH = 1.1;
/** A search may fit a second view to one side of an object. Such a duplicate scores less than this share of the first. */
const MAX_DUPLICATE_SCORE_RATIO = 0.5;
/** A further object of a name that is tracked is often a look-alike, so it needs this confidence. */
const MIN_REPEAT_CONFIDENCE = 0.85;

/** `found` are tracks without ids. One that matches no track gets the next id after `lastId`. */
export function mergeTracks(tracks: Track[], found: Track[], lastId: number): Track[] {
  const merged = [...tracks];
  const confirmed = new Set<number>();
  const isDuplicate = (own: Track): boolean =>
    found.some((other) => own.score < MAX_DUPLICATE_SCORE_RATIO * other.score && isSameObject(own, other));
  const unmatched = found.filter((candidate) => {
    if (isDuplicate(candidate)) return false;
    const index = findNearest(merged, candidate, (track) => track.isActive && isSameObject(track, candidate));
    if (index >= 0 && !confirmed.has(index)) merged[index] = confirmTrack(merged[index], candidate);
    confirmed.add(index);
    return index < 0;
  });

  const newcomers = unmatched.filter((candidate) => {
    const rival = merged.findIndex(
      (track, i) => track.isActive && !confirmed.has(i) && isSameSurface(track.report, candidate.report),
    );
    if (rival >= 0 && getConfidence(merged[rival]) >= getConfidence(candidate)) return false;
    if (rival >= 0) merged[rival] = { ...merged[rival], isActive: false, velocity: undefined, lastSeen: -Infinity };
    return true;
  });

  // The nearest pairs of a lost track and a found object are joined first.
  const pairs = newcomers
    .flatMap((candidate) =>
      merged.flatMap((track, index) =>
        !track.isActive && hasSameLabel(track, candidate)
          ? { candidate, index, distance: measureDistance(track, candidate) }
          : [],
      ),
    )
    .sort((a, b) => a.distance - b.distance);
  const pending = new Set(newcomers);
  for (const { candidate, index } of pairs)
    if (!merged[index].isActive && pending.delete(candidate)) merged[index] = { ...candidate, id: merged[index].id };

  const isRepeat = (candidate: Track): boolean =>
    tracks.some((track, i) => !confirmed.has(i) && track.isActive && hasSameLabel(track, candidate));
  const added = [...pending].filter((own) => !isRepeat(own) || getConfidence(own) >= MIN_REPEAT_CONFIDENCE);
  return [...merged, ...added.map((track, i) => ({ ...track, id: lastId + 1 + i }))];
}

/** The track keeps its pose unless the search's fits clearly better, so that a symmetric object does not jump. */
function confirmTrack(track: Track, candidate: Track): Track {
  const [own, other] = [track.report, candidate.report];
  const agrees =
    own.objectPose && other.objectPose && computeRotationAngle(own.objectPose, other.objectPose) < SAME_POSE_ANGLE;
  // A search knows no keyframes, so it takes an untaught side for a taught one that looks the same.
  const resolvesDoubt =
    !agrees && (own.poseConfidence ?? 0) < 0.5 && (other.poseConfidence ?? 0) >= 0.5 && track.keyframes.length === 0;
  // A view that is seen obliquely scores less than a frontal one, though its print may match better.
  const fitsPrintWorse = (other.evidence?.print ?? 0) < (own.evidence?.print ?? 0) - PRINT_NOISE;
  if (!fitsPrintWorse && candidate.score > RESEAT_SCORE_RATIO[resolvesDoubt ? 'unambiguous' : 'other'] * track.score)
    return { ...candidate, id: track.id };
  const report = {
    ...own,
    ...(own.objectPose && other.objectPose && mergeAlternatives(own, other)),
    confidence: other.confidence,
    overlap: other.overlap,
    box: Math.hypot(...other.box.size) > BOX_GROWTH * Math.hypot(...own.box.size) ? other.box : own.box,
  };
  return { ...track, report };
}

/** The search's poses that differ from the track's. If its first choice is among them, the track's is in doubt. */
function mergeAlternatives(own: DetectionReport, other: DetectionReport): Partial<DetectionReport> {
  const alternativePoses = [other.objectPose as Pose, ...(other.alternativePoses ?? [])].filter(
    (pose) => computeRotationAngle(pose, own.objectPose as Pose) >= SAME_POSE_ANGLE,
  );
  const limit = alternativePoses[0] === other.objectPose ? 0.5 : 1;
  return { poseConfidence: Math.min(limit, other.poseConfidence ?? 0), alternativePoses };
}

function findNearest(tracks: Track[], candidate: Track, isEligible: (track: Track) => boolean): number {
  const [nearest] = tracks
    .filter(isEligible)
    .sort((a, b) => measureDistance(a, candidate) - measureDistance(b, candidate));
  return tracks.indexOf(nearest);
}

function measureDistance(a: Track, b: Track): number {
  return Math.sqrt(computeSquaredDistance(a.report.centroid, b.report.centroid));
}

function getConfidence({ report }: Track): number {
  return report.confidence ?? 0;
}

function hasSameLabel(a: Track, b: Track): boolean {
  return getLabelKey(a.view) === getLabelKey(b.view);
}

function isSameObject(a: Track, b: Track): boolean {
  return hasSameLabel(a, b) && (containsCentroid(a.report, b.report) || containsCentroid(b.report, a.report));
}

/** An apple in a bowl lies in the bowl's box, but the bowl not in the apple's. */
export function isSameSurface(a: Extent, b: Extent): boolean {
  return containsCentroid(a, b) && containsCentroid(b, a);
}

function containsCentroid({ box }: Extent, { centroid }: Extent): boolean {
  const offset = centroid.map((value, axis) => value - box.center[axis]);
  return box.axes.every((axis, i) => Math.abs(dot(axis, offset)) < box.size[i] / 2 + BOX_MARGIN);
}
