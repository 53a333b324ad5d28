// Counts the keys of each bucket, and records the order in which they arrive.

import package::gpu::slice::getThreadIndex;

var<storage> keys: array<vec4u>;
var<storage, read_write> bucketCounts: array<atomic<u32>>;
var<storage, read_write> arrivals: array<u32>;
var<uniform> keyCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keyCount) { return; }
  let bucket = keys[index].x;
  if (bucket > 0u) { arrivals[index] = atomicAdd(&bucketCounts[bucket - 1u], 1u); }
}
