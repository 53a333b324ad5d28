// One workgroup for each pose refines it on all points, and compares it with the scan.

import package::geometry::alignment::least_squares::updatePose;
import package::gpu::integer::roundToIndex;
import package::gpu::reduce::LANES;
import package::gpu::slice::getGroupIndex;
import package::meshes::model::VIEW_POINTS;
import package::meshes::search::comparison::{addSums, Comparison, createComparison, gatherSums, Sums};
import package::meshes::search::constraints::{gatherMeshConstraints, getPivot, iterationCount};
import package::meshes::search::projection::{countViewPoints, createProjection, getViewPoint, Projection};
import package::meshes::search::score::computeLogOdds;
import package::meshes::search::task::tasks;
import package::verification::hypothesis::findBestStart;
import package::verification::lens::project;
import package::verification::observation::observe;

const MASK_SIDE = 16u;

struct Verification {
  pose: mat4x4f,
  logOdds: f32,
  // In metres.
  tolerance: f32,
  // A row of bits for each row of a square around the mesh's image, set where a point is confirmed.
  mask: array<f32, MASK_SIDE>,
  // The square's corner and its cells' side, in pixels.
  maskLeft: f32,
  maskTop: f32,
  maskCellSide: f32,
  comparison: Comparison,
}

// For each task.
var<uniform> resultCount: u32;
var<storage, read_write> verifications: array<Verification>;

var<workgroup> isEmpty: u32;
var<workgroup> laneSums: array<Sums, LANES>;
var<workgroup> maskRows: array<atomic<u32>, MASK_SIDE>;

// The corner and the cell side of the mask.
fn computeMaskFrame(projection: Projection) -> vec3f {
  let centre = getPivot(projection).centre;
  let halfSide = project(centre + vec3f(projection.radius, 0.0, 0.0)).x - project(centre).x;
  return vec3f(project(centre) - halfSide, 2.0 * halfSide / f32(MASK_SIDE));
}

fn markConfirmed(projection: Projection, lane: u32) {
  let frame = computeMaskFrame(projection);
  for (var i = lane; i < countViewPoints(projection, VIEW_POINTS); i += LANES) {
    let point = getViewPoint(projection, i);
    let observation = observe(projection.pose, point.position, point.normal);
    let cell = clamp(floor((project(observation.position) - frame.xy) / frame.z), vec2f(), vec2f(f32(MASK_SIDE - 1u)));
    if (abs(observation.gap) < projection.tolerance) { atomicOr(&maskRows[roundToIndex(cell.y)], 1u << roundToIndex(cell.x)); }
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = getGroupIndex(group);
  let start = findBestStart(index);
  if (thread.x == 0u) { isEmpty = u32(start.score <= 0.0); }
  if (workgroupUniformLoad(&isEmpty) == 1u) { return; }
  let task = tasks[index / resultCount];
  var projection = createProjection(task.modelIndex, start.pose);
  for (var remaining = iterationCount; remaining > 0u; remaining--) {
    let equations = gatherMeshConstraints(projection, remaining, thread.x, LANES);
    projection = createProjection(task.modelIndex, updatePose(thread.x, projection.pose, getPivot(projection), equations));
  }
  var sums = gatherSums(task, projection, VIEW_POINTS, thread.x, LANES);
  laneSums[thread.x] = sums;
  markConfirmed(projection, thread.x);
  workgroupBarrier();
  if (thread.x > 0u) { return; }
  for (var i = 1u; i < LANES; i++) { sums = addSums(sums, laneSums[i]); }
  let comparison = createComparison(task, projection, sums);
  let frame = computeMaskFrame(projection);
  let logOdds = computeLogOdds(comparison, task.colorWeight);
  verifications[index] = Verification(projection.pose, logOdds, projection.tolerance, array<f32, MASK_SIDE>(), frame.x, frame.y, frame.z, comparison);
  for (var row = 0u; row < MASK_SIDE; row++) { verifications[index].mask[row] = f32(atomicLoad(&maskRows[row])); }
}
