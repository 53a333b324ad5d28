// Chooses among the frames of a map by their camera poses.
import type { Vec3 } from '../../data/cloud';
import type { Frame } from '../../data/frame';
import { findIndices, sampleIndices } from '../../data/lists';
import { applyPose, composePoses, invertPose, type Pose } from '../../data/pose';
import type { View } from '../../data/view';

export type PosedView = View & { cameraPose: Pose };

/** In metres. Two cameras are compared by their centres, and by the points this far before them. */
const VIEWING_DISTANCE = 1.5;
/** Cameras farther apart than this see little of the same. */
const SEPARATE_CAMERA_DISTANCE = 1.5;
/** A frame with less of the best appearance score is no likely match. */
const MIN_LOOKALIKE_RATIO = 0.75;
const NEARBY_VIEW_COUNT = 48;
const COVERAGE_SAMPLE_COUNT = 32;

/** Each place has a map of its own. */
export function isInSameMap(view: View, other: View): other is PosedView {
  return view.cameraPose !== undefined && other.cameraPose !== undefined && view.object === other.object;
}

/** The index of the best-scoring frame in the map of `best[0]` that is far from all of `best`, if it scores nearly as well. */
export function findLookalike(gallery: readonly View[], appearance: Float32Array, best: number[]): number[] {
  const first = gallery[best[0]];
  if (!first?.cameraPose) return [];
  const poses = best.flatMap((v) => (isInSameMap(first, gallery[v]) ? [gallery[v].cameraPose as Pose] : []));
  let [found, minScore]: [number[], number] = [[], MIN_LOOKALIKE_RATIO * appearance[best[0]]];
  for (let v = 0; v < gallery.length; v++) {
    const view = gallery[v];
    if (!(appearance[v] > minScore && isInSameMap(first, view))) continue;
    if (poses.every((pose) => computeCameraDistance(pose, view.cameraPose) > SEPARATE_CAMERA_DISTANCE))
      [found, minScore] = [[v], appearance[v]];
  }
  return found;
}

/**
 * `anchor`, and up to `count` − 1 frames of its map that together see most of the query. `cameraPose` takes the query and
 * its landmarks' `positions` into the map. Frames are assumed to have the field of view of the query's `frame`.
 */
export function chooseReferenceViews(
  gallery: readonly View[],
  anchor: PosedView,
  { cameraPose, positions, frame }: { cameraPose: Pose; positions: Float32Array; frame: Frame },
  count: number,
): PosedView[] {
  const withDepth = findIndices(positions.length / 3, (i) => positions[3 * i + 2] > 0);
  const points = sampleIndices(withDepth.length, COVERAGE_SAMPLE_COUNT).map(
    (i) => [...positions.subarray(3 * withDepth[i], 3 * withDepth[i] + 3)] as Vec3,
  );
  const [slopeX, slopeY] = [frame.width / frame.camera.fx, frame.height / frame.camera.fy].map((n) => Math.abs(n) / 2);
  const nearby = gallery
    .filter((view): view is PosedView => view !== anchor && isInSameMap(anchor, view))
    .map((view) => ({ view, distance: computeCameraDistance(cameraPose, view.cameraPose) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, NEARBY_VIEW_COUNT);
  const candidates = [{ view: anchor, distance: 0 }, ...nearby].map((candidate) => {
    const toView = composePoses(invertPose(candidate.view.cameraPose), cameraPose);
    const visible = findIndices(points.length, (i) => {
      const [x, y, z] = applyPose(toView, points[i]);
      return Math.abs(x) < slopeX * z && Math.abs(y) < slopeY * z;
    });
    return { ...candidate, visible };
  });

  // A point counts less for each chosen frame that sees it, and a frame less the farther it is.
  const viewCounts = new Uint8Array(points.length);
  const chosen: PosedView[] = [];
  for (let next = 0; next >= 0 && chosen.length < count;) {
    const [{ view, visible }] = candidates.splice(next, 1);
    chosen.push(view);
    for (const point of visible) viewCounts[point]++;
    const gains = candidates.map(
      (other) => other.visible.reduce((gain, point) => gain + 1 / (1 + viewCounts[point]), 0) / (1 + other.distance),
    );
    next = gains.indexOf(Math.max(Number.MIN_VALUE, ...gains));
  }
  return chosen;
}

/** The root mean square of the distances between two cameras' centres, and between the points that they look at. */
function computeCameraDistance(a: Pose, b: Pose): number {
  let total = 0;
  for (let row = 0; row < 12; row += 4) {
    const offset = a[row + 3] - b[row + 3];
    total += offset ** 2 + (offset + VIEWING_DISTANCE * (a[row + 2] - b[row + 2])) ** 2;
  }
  return Math.sqrt(total / 2);
}
