// One workgroup for each pair takes its best hypothesis, fits the pose to the inliers, and disables the hypotheses
// that this pose explains. It runs once for each rank.

import package::geometry::alignment::correspondences::{computeRelativeError, computeTriplePose, correspondences, Hypothesis, hypothesisCount, pairStarts};
import package::geometry::alignment::least_squares::{addConstraint, createConstraint, Equations, Pivot, updatePose};
import package::geometry::alignment::pose::transformPoint;
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, NONE, selectMinimum};
import package::gpu::slice::getGroupIndex;

const FIT_ITERATIONS = 3;

var<storage, read_write> hypotheses: array<Hypothesis>;
// A pose for each pair and rank, then a word for each correspondence with a bit for each rank that it is an inlier of.
var<storage, read_write> results: array<u32>;
var<uniform> firstFlag: u32;
var<uniform> rank: u32;
var<uniform> rankCount: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pair = getGroupIndex(group);
  let end = pairStarts[pair + 1u];
  var laneBest = IndexedCost(0.0, NONE);
  for (var h = pair * hypothesisCount + lane; h < (pair + 1u) * hypothesisCount; h += LANES) {
    laneBest = selectMinimum(laneBest, IndexedCost(-hypotheses[h].score, h));
  }
  let best = findMinimumOverLanes(lane, laneBest);
  if (best.cost == 0.0) { return; }

  let triple = hypotheses[best.index].triple;
  let corners = mat3x3f(correspondences[triple.x].query, correspondences[triple.y].query, correspondences[triple.z].query);
  let pivot = Pivot(corners * vec3f(1.0 / 3.0), distance(corners[0], corners[1]));
  var pose = computeTriplePose(triple);
  for (var fit = 0; fit < FIT_ITERATIONS; fit++) {
    var equations = Equations();
    for (var i = pairStarts[pair] + lane; i < end; i += LANES) {
      let c = correspondences[i];
      let position = transformPoint(pose, c.view);
      let offset = position - c.query;
      let weight = max(0.0, 1.0 - computeRelativeError(pose, c)) / (c.tolerance * c.tolerance);
      addConstraint(&equations, createConstraint(pivot, position, vec3f(1, 0, 0), offset.x), weight);
      addConstraint(&equations, createConstraint(pivot, position, vec3f(0, 1, 0), offset.y), weight);
      addConstraint(&equations, createConstraint(pivot, position, vec3f(0, 0, 1), offset.z), weight);
    }
    pose = updatePose(lane, pose, pivot, equations);
  }

  if (lane < 16u) { results[16u * (pair * rankCount + rank) + lane] = bitcast<u32>(pose[lane / 4u][lane % 4u]); }
  for (var i = pairStarts[pair] + lane; i < end; i += LANES) {
    results[firstFlag + i] |= u32(computeRelativeError(pose, correspondences[i]) < 1.0) << rank;
  }
  if (rank + 1u == rankCount) { return; }
  for (var h = pair * hypothesisCount + lane; h < (pair + 1u) * hypothesisCount; h += LANES) {
    let t = hypotheses[h].triple;
    let maxError = max(computeRelativeError(pose, correspondences[t.x]), max(computeRelativeError(pose, correspondences[t.y]), computeRelativeError(pose, correspondences[t.z])));
    if (maxError < 4.0 || h == best.index) { hypotheses[h].score = 0.0; }
  }
}
