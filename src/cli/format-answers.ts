import type { Pose } from '../data/pose';
import { formatConfidence, formatDistance, formatPercent } from '../data/quantities';
import type { TrackReport } from '../engine/tracking/api';
import type { MatchReport, ObjectReport, PlaceReport, SceneReport, VerdictReport } from '../report/answers';
import { formatTable } from './terminal';

export function formatObjectReport(title: string, report: ObjectReport): string[] {
  const { matches, usedColor } = report;
  const note = usedColor ? '' : ' (by shape alone, since some clouds have no colour)';
  const rows = matches.map(({ object, category, view, distance }) => [
    object,
    category,
    view,
    formatDistance(distance),
  ]);
  return [
    `${title}: ${formatVerdict(matches[0].object, report)}${note}`,
    ...indentLines([...report.reasons, ...formatTable([['object', 'category', 'view', 'distance'], ...rows])]),
  ];
}

export function formatPlaceReport(title: string, report: PlaceReport): string[] {
  const { matches, cameraPose } = report;
  const rows = matches.map(({ place, view, distance }) => [place, view, formatDistance(distance)]);
  return [
    `${title}: ${formatVerdict(matches[0].place, report)}`,
    ...indentLines([
      ...report.reasons,
      ...formatTable([['place', 'view', 'distance'], ...rows]),
      ...(cameraPose ? ['The camera is at this pose in the map', ...formatMatrix(cameraPose)] : formatPose(matches[0])),
    ]),
  ];
}

export function formatSceneReport({ objects }: SceneReport): string[] {
  if (objects.length === 0) return ['Found nothing but supporting planes'];
  return formatTable([
    ['object', 'confidence %', 'points', 'x', 'y', 'z'],
    ...objects.map(({ object, nearest, confidence, points, centroid }) => [
      object ?? (nearest === null ? 'unknown' : `unknown (nearest: ${nearest})`),
      formatConfidence(confidence ?? 0).replace('%', ''),
      String(points),
      ...centroid.map((metres) => metres.toFixed(3)),
    ]),
  ]);
}

export function formatTrackReport({ frame, objects, lost, place }: TrackReport): string[] {
  const parts = [
    ...objects.map(
      ({ id, object, centroid }) => `#${id} ${object} at ${centroid.map((metres) => metres.toFixed(3)).join(' ')}`,
    ),
    ...lost.map((id) => `#${id} lost`),
    ...(place ? [`place ${formatVerdict(place.matches[0].place, place)}`] : []),
  ];
  return [`Frame ${frame}: ${parts.join('; ') || 'nothing'}`];
}

export function indentLines(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function formatVerdict(nearest: string, { known, confidence }: VerdictReport): string {
  if (confidence === null) return nearest;
  return known ? `${nearest}, confidence ${formatConfidence(confidence)}` : 'unknown';
}

function formatPose({ pose, overlap }: MatchReport): string[] {
  if (!pose || overlap === null) return [];
  return [`The first view covers ${formatPercent(overlap)} of the frame, at the pose`, ...formatMatrix(pose)];
}

function formatMatrix(pose: Pose): string[] {
  return indentLines(
    formatTable([0, 4, 8].map((first) => pose.slice(first, first + 4).map((value) => value.toFixed(4)))),
  );
}
