import type { Answer, Scene } from '../../../data/answer';
import { sum } from '../../../data/lists';
import { getLabelKey } from '../../../data/view';

/** A mesh and a taught object claim the same thing if they share this much of the smaller one's points. */
const MIN_SHARED = 0.3;
/** The rest of an unknown thing stays one if meshes take less than this share of it. */
const MAX_COVERED = 0.6;

/**
 * Adds `meshes` to a scene. `owners` holds each point's index into them plus 1, or 0. Where a mesh and a taught object
 * claim one thing, the more confident name wins, or the mesh if the names are equal.
 */
export function mergeScenes({ detections, labels, planes }: Scene, meshes: Answer[], owners: Uint32Array): Scene {
  const width = meshes.length + 1;
  const counts = new Uint32Array(width * (detections.length + 1));
  for (let point = 0; point < labels.length; point++) counts[width * (labels[point] + 1) + owners[point]]++;
  const countShared = (thing: number, mesh: number): number => counts[width * (thing + 1) + mesh + 1];
  const thingSizes = detections.map((_, thing) => sum(counts.subarray(width * (thing + 1), width * (thing + 2))));
  const meshSizes = meshes.map((_, mesh) => sum(counts.filter((_, i) => i % width === mesh + 1)));
  const areRivals = (thing: number, mesh: number): boolean =>
    countShared(thing, mesh) > MIN_SHARED * Math.min(thingSizes[thing], meshSizes[mesh]);

  const keepsMesh = meshes.map((answer, mesh) =>
    detections.every((other, thing) => !(areRivals(thing, mesh) && isPreferred(other, answer))),
  );
  const keepsThing = detections.map(({ verdict }, thing) => {
    const taken = sum(keepsMesh.map((isKept, mesh) => (isKept ? countShared(thing, mesh) : 0)));
    return verdict?.known
      ? keepsMesh.every((isKept, mesh) => !(isKept && areRivals(thing, mesh)))
      : taken < MAX_COVERED * thingSizes[thing];
  });
  const table = Int32Array.from(counts, (_, i) => {
    const [thing, mesh] = [Math.floor(i / width) - 1, (i % width) - 1];
    return keepsMesh[mesh] ? detections.length + mesh : keepsThing[thing] ? thing : -1;
  });
  const merged = new Int32Array(labels.length);
  for (let point = 0; point < labels.length; point++)
    merged[point] = table[width * (labels[point] + 1) + owners[point]];
  // Those that lost have no points, so the engine drops them.
  return { detections: [...detections, ...meshes], labels: merged, planes };
}

function isPreferred(taught: Answer, mesh: Answer): boolean {
  if (!taught.verdict?.known || getLabelKey(taught.matches[0].view) === getLabelKey(mesh.matches[0].view)) return false;
  return taught.verdict.confidence > (mesh.verdict?.confidence ?? 0);
}
