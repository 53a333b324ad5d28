// Groups the indices of the keys by bucket, in their order of arrival.

import package::gpu::slice::getThreadIndex;

var<storage> keys: array<vec4u>;
var<storage> bucketStarts: array<u32>;
var<storage> arrivals: array<u32>;
var<storage, read_write> scattered: array<u32>;
var<uniform> keyCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keyCount) { return; }
  let bucket = keys[index].x;
  if (bucket > 0u) { scattered[bucketStarts[bucket - 1u] + arrivals[index]] = index; }
}
