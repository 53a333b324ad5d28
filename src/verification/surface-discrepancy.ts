import discrepancyKernel, { BIN_COUNT, TOLERANCE_COUNT } from '#shaders/verification/surface_discrepancy.wgsl';
import { createVec3 } from '../data/cloud';
import type { Frame } from '../data/frame';
import { range, sum } from '../data/lists';
import { computeExtent, type Mesh } from '../data/mesh';
import { applyPose, type Pose } from '../data/pose';
import { rasterizeMeshes } from '../geometry/rasterize';
import type { Scope } from '../gpu/scope';

/** BOP's δ, in metres. */
const OCCLUSION_TOLERANCE = 0.015;
/** The first of BOP's τ, as a fraction of the diameter. */
const TOLERANCE_STEP = 0.05;

/** Left, top, right and bottom, of which the last two are exclusive. */
type PixelBounds = number[];

/** BOP's VSD of an estimate, from 0 to 1, at tolerances of 5%, 10% … 50% of the diameter. */
export async function computeSurfaceDiscrepancy(
  scope: Scope,
  frame: Frame,
  { mesh, diameter }: { mesh: Mesh; diameter: number },
  poses: [truth: Pose, estimate: Pose],
): Promise<number[]> {
  const [a, b] = computePixelBounds(frame, mesh, poses);
  if ([0, 1].some((axis) => Math.max(a[axis], b[axis]) >= Math.min(a[axis + 2], b[axis + 2])))
    return range(TOLERANCE_COUNT).map(() => 1);
  const [left, top, right, bottom] = a.map((value, i) => (i < 2 ? Math.min : Math.max)(value, b[i]));
  const { fx, fy, depthScale } = frame.camera;
  const [width, height, cx, cy] = [right - left, bottom - top, frame.camera.cx - left, frame.camera.cy - top];
  const [trueDepths, estimatedDepths] = poses.map(
    (pose) => rasterizeMeshes(scope, [{ mesh, pose }], { fx, fy, cx, cy, width, height }).nearest,
  );
  const sceneDepths = new Float32Array(width * height).map(
    (_, i) => frame.depth[(top + Math.floor(i / width)) * frame.width + left + (i % width)] / depthScale,
  );
  const bins = scope.createBuffer(BIN_COUNT);
  const window = scope.upload(Float32Array.of(cx, cy, fx, fy, TOLERANCE_STEP * diameter, OCCLUSION_TOLERANCE));
  const args = { window, width, height, sceneDepths: scope.upload(sceneDepths), trueDepths, estimatedDepths, bins };
  scope.dispatch(discrepancyKernel, args, { threads: width * height, cost: 100 });
  const counts = await scope.readWords(bins, BIN_COUNT);
  return range(TOLERANCE_COUNT).map((k) => (sum(counts) > 0 ? sum(counts.subarray(k + 1)) / sum(counts) : 1));
}

/** For each pose, the part of the image that the mesh's bounding box may cover. */
function computePixelBounds({ width, height, camera }: Frame, mesh: Mesh, poses: Pose[]): PixelBounds[] {
  const extent = computeExtent(mesh);
  const corners = range(8).map((i) =>
    createVec3((axis) => mesh.origin[axis] + (((i >> axis) & 1) - 0.5) * extent[axis]),
  );
  return poses.map((pose) => {
    const points = corners.map((corner) => applyPose(pose, corner));
    if (points.some(([, , z]) => z <= 0)) return [0, 0, width, height];
    const columns = points.map(([x, , z]) => camera.cx + (camera.fx * x) / z);
    const rows = points.map(([, y, z]) => camera.cy + (camera.fy * y) / z);
    const bounds = [Math.min(...columns), Math.min(...rows), Math.max(...columns) + 2, Math.max(...rows) + 2];
    return bounds.map((value, i) => Math.max(0, Math.min(i % 2 ? height : width, Math.floor(value))));
  });
}
