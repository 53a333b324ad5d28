// Makes a key for gpu/sort of each claim whose two landmarks have depth: by pair, then by descending similarity.

import package::features::landmarks::landmark::{LandmarkPoint, MAX_LANDMARKS};
import package::gpu::slice::getThreadIndex;
import package::matching::nearest_key::{getNearestIndex, getSimilarity, MAX_SIMILARITY};

// The buckets cover squared distances up to 2, and the last takes all that are larger.
const BUCKETS_PER_PAIR = 256u;
const BUCKET_WIDTH = 512u;

var<storage> claims: array<u32>;
var<storage> pairs: array<vec2u>;
var<storage> points: array<LandmarkPoint>;
var<storage, read_write> keys: array<vec4u>;
var<uniform> keyCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keyCount || claims[index] == 0u) { return; }
  let pair = index / MAX_LANDMARKS;
  let landmarks = pairs[pair] * MAX_LANDMARKS + vec2u(getNearestIndex(claims[index]), index % MAX_LANDMARKS);
  if (min(points[landmarks.x].position.z, points[landmarks.y].position.z) <= 0.0) { return; }
  let distance = MAX_SIMILARITY - getSimilarity(claims[index]);
  keys[index] = vec4u(1u + pair * BUCKETS_PER_PAIR + min(distance / BUCKET_WIDTH, BUCKETS_PER_PAIR - 1u), distance, 0u, 0u);
}
