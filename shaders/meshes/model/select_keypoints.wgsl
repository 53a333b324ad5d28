// One workgroup picks the keypoints by farthest point sampling among visible points. Differing normals count as distance.

import package::gpu::random::getRandomBits;
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST};
import package::meshes::model::batch::{batchIndex, enterModel, modelIndex};
import package::meshes::model::{KEYPOINT_COUNT, models, unpackPoint, VIEW_COUNT};

const CANDIDATE_COUNT = 2048u;

// Each thread uses only the entries that it wrote.
var<storage, read_write> candidates: array<vec4u>;
var<workgroup> squaredDistances: array<f32, CANDIDATE_COUNT>;

fn drawCandidate(index: u32) -> vec4u {
  let view = index % VIEW_COUNT;
  return models[modelIndex].views[view].points[getRandomBits(0u, index) % models[modelIndex].views[view].pointCount];
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let lane = enterModel(group, thread);
  let first = batchIndex * CANDIDATE_COUNT;
  for (var i = lane; i < CANDIDATE_COUNT; i += LANES) {
    candidates[first + i] = drawCandidate(i);
    squaredDistances[i] = MAX_COST;
  }
  // Normals at a right angle are as far apart as neighbouring keypoints.
  let normalWeight = 0.5 * models[modelIndex].area / f32(KEYPOINT_COUNT);
  let radius = models[modelIndex].radius;
  var farthest = 0u;
  for (var rank = 0u; rank < KEYPOINT_COUNT; rank++) {
    let words = drawCandidate(farthest);
    if (lane == 0u) { models[modelIndex].keypoints[rank] = words; }
    let keypoint = unpackPoint(words, radius);
    var best = IndexedCost(MAX_COST, 0u);
    for (var i = lane; i < CANDIDATE_COUNT; i += LANES) {
      let candidate = unpackPoint(candidates[first + i], radius);
      let offset = candidate.position - keypoint.position;
      let turn = candidate.normal - keypoint.normal;
      let squared = min(squaredDistances[i], dot(offset, offset) + normalWeight * dot(turn, turn));
      squaredDistances[i] = squared;
      if (-squared < best.cost) { best = IndexedCost(-squared, i); }
    }
    farthest = findMinimumOverLanes(lane, best).index;
  }
}
