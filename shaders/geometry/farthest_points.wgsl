// Spreads keypoints over a cloud that has no corners. Points without a normal are outliers, and are skipped.

import package::geometry::batch::{getSquaredLength, isNormal, normals, points, TILE, tiles};
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST, NONE, selectMinimum, sumOverLanes};
import package::gpu::slice::getGroupIndex;

var<storage> cloudStarts: array<u32>;
// Scratch memory: each point's squared distance to the nearest sample so far.
var<storage, read_write> squaredDistances: array<f32>;
// NONE where a cloud has no normals at all.
var<storage, read_write> samples: array<u32>;
var<uniform> sampleCount: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let cloud = tiles[cloudStarts[getGroupIndex(group)] / TILE];
  let end = cloud.start + cloud.count;
  var total = vec4f();
  for (var i = cloud.start + lane; i < end; i += LANES) {
    squaredDistances[i] = MAX_COST;
    if (isNormal(normals[i])) { total += vec4f(points[i].position, 1.0); }
  }
  total = sumOverLanes(lane, total);

  // The first sample is the point nearest to the centroid.
  var latest = total.xyz / max(total.w, 1.0);
  for (var k = 0u; k < sampleCount; k++) {
    var best = IndexedCost(MAX_COST, NONE);
    for (var i = cloud.start + lane; i < end; i += LANES) {
      if (!isNormal(normals[i])) { continue; }
      var cost = getSquaredLength(points[i].position - latest);
      if (k > 0u) {
        squaredDistances[i] = min(squaredDistances[i], cost);
        cost = -squaredDistances[i];
      }
      best = selectMinimum(best, IndexedCost(cost, i));
    }
    let chosen = findMinimumOverLanes(lane, best).index;
    if (lane == 0u) { samples[getGroupIndex(group) * sampleCount + k] = chosen; }
    latest = points[min(chosen, end - 1u)].position;
  }
}
