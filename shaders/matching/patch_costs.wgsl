// For each search, the mean logarithm of its patches' distances: by all values, and by colours alone.

import package::gpu::slice::getThreadIndex;
import package::matching::patch::{countSamples, MAX_POOL, MAX_SAMPLES};

// Smaller distances are noise. A patch without a match, in a cloud too small to differ from itself, counts as this.
const NOISE = 0.03;

var<storage> searchQueries: array<u32>;
var<storage> nearest: array<u32>;
var<storage> nearestByColor: array<u32>;
var<storage, read_write> costs: array<vec2f>;
var<uniform> searchCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let search = getThreadIndex(thread);
  if (search >= searchCount) { return; }
  let count = countSamples(searchQueries[search]);
  var total = vec2f();
  for (var i = search * MAX_SAMPLES; i < search * MAX_SAMPLES + count; i++) {
    let matches = vec2u(nearest[i], nearestByColor[i]);
    let squared = bitcast<vec2f>(select(vec2u(), ~matches & vec2u(~(MAX_POOL - 1u)), matches != vec2u()));
    total += 0.5 * log(squared + NOISE * NOISE);
  }
  costs[search] = total / f32(max(count, 1u));
}
