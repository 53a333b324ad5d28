import type { Answer, Evidence, Match, Recognition, Scene } from '../data/answer';
import type { Units } from '../data/cloud';
import type { ObjectPlacement, Pose } from '../data/pose';
import type { Extent, PlaneEquation } from '../data/regions';

// Answers as plain data, in the form that the command line prints. A field is null if the method does not compute it.

export interface VerdictReport {
  /** Whether the first match is accepted. The papers' methods give no verdict. */
  known: boolean | null;
  /** From 0 to 1. A query is known from one half upwards. */
  confidence: number | null;
  /** Why an unknown query matches nothing. */
  reasons: string[];
  /** How the first match's view compares with the scan. Only for objects, where a pose was found. */
  evidence?: Evidence;
}

/** An object's match that has a `pose` also has the fields of its placement. */
export interface MatchReport extends Partial<ObjectPlacement> {
  /** The name of the best view. */
  view: string;
  /** Its id in the gallery. Only in a `detailed` answer. */
  viewId?: number;
  /** Lower is nearer. */
  distance: number;
  /** Takes that view into the query's frame: a row-major 4 × 4 matrix, in metres. */
  pose: Pose | null;
  /** The fraction of the query that the transformed view covers. */
  overlap: number | null;
  /** How far the covered points lie from the view, as a root mean square in metres. */
  residual: number | null;
}

interface Measurements {
  /** The units that a cloud was assumed to be in. */
  units?: Units;
  /** A cloud's diameter, in metres. */
  size?: number;
}

export interface ObjectReport extends VerdictReport, Measurements {
  /** False if the query or any view lacks colour, so that shape alone was compared. */
  usedColor: boolean;
  /** Nearest first. The first has the query's `box` and `pixels`. */
  matches: (MatchReport & { object: string; category: string } & Partial<Pick<Extent, 'box' | 'pixels'>>)[];
}

export interface PlaceReport extends VerdictReport {
  /** Takes the query into the map of its place. Null unless it is known, and its first match was enrolled with a pose. */
  cameraPose: Pose | null;
  /** Nearest first. */
  matches: (MatchReport & { place: string })[];
}

export interface SceneReport {
  /** The largest first. */
  objects: DetectionReport[];
  /** The tables, floors and walls. */
  planes: PlaneEquation[];
}

export interface MeasuredScene extends Scene {
  /** The largest first. */
  detections: (Answer & Extent)[];
}

export interface DetectionReport
  extends Extent,
    Omit<VerdictReport, 'known'>,
    Omit<MatchReport, 'view' | 'viewId' | 'distance'> {
  /** Null for an unknown object. */
  object: string | null;
  category: string | null;
  /** The gallery view that the pose moves. */
  view: string | null;
  /** The best candidate, also for an unknown object. */
  nearest: string | null;
}

export function createObjectReport(
  recognition: Recognition,
  { units, size }: Measurements,
  { box, pixels }: Pick<Extent, 'box' | 'pixels'>,
): ObjectReport {
  const matches = recognition.matches.map((match, i) => ({
    object: match.view.object,
    category: match.view.category,
    ...createMatchReport(match),
    ...(i === 0 && { box, pixels }),
  }));
  return {
    ...(units && { units, size }),
    ...createVerdictReport(recognition),
    usedColor: recognition.usedColor,
    matches,
  };
}

export function createPlaceReport(answer: Answer): PlaceReport {
  const matches = answer.matches.map((match) => ({ place: match.view.object, ...createMatchReport(match) }));
  return { ...createVerdictReport(answer), cameraPose: answer.cameraPose ?? null, matches };
}

export function createSceneReport({ detections, planes }: MeasuredScene): SceneReport {
  return { objects: detections.map(createDetectionReport), planes };
}

function createDetectionReport(detection: Answer & Extent): DetectionReport {
  const { matches, centroid, points, box, pixels } = detection;
  const { known, confidence, reasons, evidence } = createVerdictReport(detection);
  const match = known ? matches[0] : undefined;
  const { object = null, category = null, name: view = null } = match?.view ?? {};
  const nearest = matches[0]?.view.object ?? null;
  return {
    object,
    category,
    confidence,
    centroid,
    points,
    box,
    pixels,
    view,
    ...createPoseReport(match),
    nearest,
    reasons,
    evidence,
  };
}

function createVerdictReport({ verdict }: Answer): VerdictReport {
  return verdict ?? { known: null, confidence: null, reasons: [] };
}

function createMatchReport(match: Match): MatchReport {
  return { view: match.view.name, distance: match.distance, ...createPoseReport(match) };
}

function createPoseReport(match: Match | undefined): Omit<MatchReport, 'view' | 'viewId' | 'distance'> {
  const { pose = null, overlap = null, residual = null } = match?.alignment ?? {};
  return { pose, overlap, residual, ...match?.alignment?.object };
}
