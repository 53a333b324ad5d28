// Of the query landmarks whose nearest is one view landmark, keeps the most similar.

import package::features::landmarks::landmark::MAX_LANDMARKS;
import package::gpu::slice::getThreadIndex;
import package::matching::nearest_key::{encodeNearest, getNearestIndex, getSimilarity};

var<storage> nearest: array<u32>;
var<storage, read_write> claims: array<atomic<u32>>;
var<uniform> keyCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keyCount || nearest[index] == 0u) { return; }
  let queryLandmark = index % MAX_LANDMARKS;
  let claim = encodeNearest(vec4u(getSimilarity(nearest[index])), queryLandmark).x;
  atomicMax(&claims[index - queryLandmark + getNearestIndex(nearest[index])], claim);
}
