// The first pass of a prefix sum: each thread sums one block of values.

import package::gpu::slice::getThreadIndex;

var<storage> values: array<u32>;
var<storage, read_write> blockTotals: array<u32>;
// For each 64 blocks.
var<storage, read_write> groupTotals: array<atomic<u32>>;
var<uniform> count: u32;
var<uniform> blockSize: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index * blockSize >= count) { return; }
  var total = 0u;
  let end = min(count, (index + 1u) * blockSize);
  for (var left = end - index * blockSize; left > 0u; left--) { total += values[end - left]; }
  blockTotals[index] = total;
  atomicAdd(&groupTotals[index >> 6u], total);
}
