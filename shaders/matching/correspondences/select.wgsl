// Writes the `maxCount` most similar correspondences of each pair, in the layout that RANSAC takes.

import package::features::landmarks::landmark::{LandmarkPoint, MAX_LANDMARKS};
import package::geometry::alignment::correspondences::Correspondence;
import package::gpu::slice::getThreadIndex;
import package::matching::correspondences::sort_keys::BUCKETS_PER_PAIR;
import package::matching::nearest_key::getNearestIndex;

var<storage> claims: array<u32>;
var<storage> pairs: array<vec2u>;
var<storage> points: array<LandmarkPoint>;
var<storage> sortedIndices: array<u32>;
var<storage> bucketStarts: array<u32>;
var<storage, read_write> correspondences: array<Correspondence>;
// The query's landmark and the view's, for each correspondence.
var<storage, read_write> landmarkIndices: array<vec2u>;
var<storage, read_write> pairStarts: array<u32>;
var<uniform> pairCount: u32;
var<uniform> maxCount: u32;
// The inlier tolerance in metres: at zero depth, and its growth for each metre of depth.
var<uniform> baseTolerance: f32;
var<uniform> toleranceSlope: f32;

fn countCorrespondences(pair: u32) -> u32 {
  return min(maxCount, bucketStarts[(pair + 1u) * BUCKETS_PER_PAIR] - bucketStarts[pair * BUCKETS_PER_PAIR]);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pair = getThreadIndex(thread) / maxCount;
  let rank = getThreadIndex(thread) % maxCount;
  if (pair >= pairCount) { return; }
  var start = 0u;
  for (var earlier = 0u; earlier < pair; earlier++) { start += countCorrespondences(earlier); }
  if (rank == 0u) { pairStarts[pair + 1u] = start + countCorrespondences(pair); }
  if (rank >= countCorrespondences(pair)) { return; }

  let claim = sortedIndices[bucketStarts[pair * BUCKETS_PER_PAIR] + rank];
  let indices = vec2u(getNearestIndex(claims[claim]), claim % MAX_LANDMARKS);
  let landmarks = pairs[pair] * MAX_LANDMARKS + indices;
  let query = points[landmarks.x].position;
  let view = points[landmarks.y].position;
  correspondences[start + rank] = Correspondence(view, baseTolerance + toleranceSlope * (query.z + view.z) / 2.0, query);
  landmarkIndices[start + rank] = indices;
}
