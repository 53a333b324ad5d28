import type { Answer, Scene } from '../data/answer';
import { type Cloud, pickPoints, type Vec3 } from '../data/cloud';
import { computeSquaredDistance, dot, getVec3 } from '../data/framing';
import { range, sum } from '../data/lists';
import { applyPose, createTranslation } from '../data/pose';
import type { PlaneEquation } from '../data/regions';
import type { Source } from '../data/source';
import { computeViewCosine } from '../preprocessing/depth-buffer';
import type { NormalizedView } from '../preprocessing/normalize';
import type { ScenePart } from '../preprocessing/scene-parts';
import { computeCentroid } from '../preprocessing/supports';

/** Two detections show one object if they share this fraction of their points. Concentric ones may share only a top. */
const MIN_SHARED_FRACTION = { any: 0.3, concentric: 0.05 };
/** Two parts show one plane if its normals differ by under 5°, and its offsets by under 2 cm. */
const SAME_PLANE = { minCosine: 0.996, maxOffset: 0.02 };

/** A detection in one part. Its `points` index the whole cloud. */
interface Candidate {
  detection: Answer;
  part: ScenePart;
  points: number[];
  centroid: Vec3;
  /** The mean squared distance of `points` from `centroid`. */
  variance: number;
}

/** Calls `detect` on a scan, or on each of its `parts`. The result refers to the whole scan, and has each object once. */
export async function detectInParts(
  { source, parts }: Pick<NormalizedView, 'source' | 'parts'>,
  detect: (source: Source) => Promise<Scene>,
): Promise<Scene> {
  if (!parts || source.kind === 'frame') return detect(source);
  const candidates: Candidate[] = [];
  const planes: PlaneEquation[] = [];
  for (const part of parts) {
    // A part keeps the cloud's origin, so its poses need no conversion.
    const scene = await detect({ ...pickPoints(source, part.points), viewpoint: part.viewpoint });
    candidates.push(...listCandidates(source, part, scene));
    const centre = applyPose(createTranslation(source.origin), part.centre);
    planes.push(...scene.planes.filter((plane) => !planes.some((other) => isSamePlane(plane, other, centre))));
  }
  return { ...mergeCandidates(source, candidates), planes };
}

function isSamePlane(a: PlaneEquation, b: PlaneEquation, position: Vec3): boolean {
  const cosine = dot(a, b);
  const offset = dot(a, position) + a[3] - Math.sign(cosine) * (dot(b, position) + b[3]);
  return Math.abs(cosine) > SAME_PLANE.minCosine && Math.abs(offset) < SAME_PLANE.maxOffset;
}

function listCandidates({ positions }: Cloud, part: ScenePart, { detections, labels }: Scene): Candidate[] {
  const groups = detections.map((): number[] => []);
  for (let i = 0; i < labels.length; i++) if (labels[i] >= 0) groups[labels[i]].push(part.points[i]);
  return groups
    .map((points, i) => {
      const centroid = computeCentroid(positions, points);
      const variance =
        sum(points.map((point) => computeSquaredDistance(getVec3(positions, point), centroid))) / points.length;
      return { detection: detections[i], part, points, centroid, variance };
    })
    .filter(
      ({ points, centroid }) => points.length > 0 && computeSquaredDistance(centroid, part.centre) <= part.radius ** 2,
    );
}

/** Keeps the most confident name of each object, with the points of all its detections. */
function mergeCandidates({ positions }: Cloud, candidates: Candidate[]): Omit<Scene, 'planes'> {
  const getConfidence = ({ detection: { verdict } }: Candidate): number => (verdict?.known ? verdict.confidence : 0);
  const labels = new Int32Array(positions.length / 3).fill(-1);
  const merged: Candidate[] = [];
  for (const candidate of candidates.toSorted(
    (a, b) => getConfidence(b) - getConfidence(a) || b.points.length - a.points.length,
  )) {
    const pointsByLabel = Map.groupBy(candidate.points, (point) => labels[point]);
    const countShared = (label: number): number => pointsByLabel.get(label)?.length ?? 0;
    const [label = merged.length] = range(merged.length)
      .filter((label) => isDuplicate(candidate, merged[label], countShared(label)))
      .sort((a, b) => countShared(b) - countShared(a));
    const unlabelled = pointsByLabel.get(-1) ?? [];
    if (unlabelled.length === 0) continue;
    merged[label] ??= candidate;
    // A duplicate that lies elsewhere also covers the object's neighbours.
    if (!areConcentric(candidate, merged[label])) continue;
    for (const point of unlabelled) labels[point] = label;
  }
  return { detections: merged.map(({ detection }) => detection), labels };
}

function isDuplicate(candidate: Candidate, accepted: Candidate, sharedCount: number): boolean {
  if (candidate.part === accepted.part) return false;
  // An unnamed segment may hold several objects, of which `accepted` is only one.
  const compared = candidate.detection.verdict?.known ? [candidate, accepted] : [candidate];
  const sharedFraction = sharedCount / Math.min(...compared.map(({ points }) => points.length));
  if (sharedFraction > MIN_SHARED_FRACTION.any) return true;
  const cosine = computeViewCosine(candidate.part.viewpoint, accepted.part.viewpoint, accepted.centroid);
  // Views from opposite sides may share no points.
  return areConcentric(candidate, accepted) && (sharedFraction > MIN_SHARED_FRACTION.concentric || cosine < 0);
}

function areConcentric(a: Candidate, b: Candidate): boolean {
  return computeSquaredDistance(a.centroid, b.centroid) <= a.variance + b.variance;
}
