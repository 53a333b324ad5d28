// The second pass of a prefix sum. Each thread adds up the totals before its block, which saves a pass over them.

import package::gpu::slice::getGroupIndex;

var<storage, read_write> values: array<u32>;
// As sum_blocks.wgsl writes them. `blockTotals` is padded to whole workgroups.
var<storage> blockTotals: array<u32>;
var<storage> groupTotals: array<u32>;
var<uniform> count: u32;
var<uniform> blockSize: u32;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let firstBlock = 64u * getGroupIndex(group);
  var total = 0u;
  for (var left = getGroupIndex(group); left > 0u; left--) { total += groupTotals[left - 1u]; }
  for (var i = 0u; i < 63u; i++) { total += select(0u, blockTotals[firstBlock + i], i < thread.x); }
  let start = min(count, (firstBlock + thread.x) * blockSize);
  let end = min(count, start + blockSize);
  for (var left = end - start; left > 0u; left--) {
    let value = values[end - left];
    values[end - left] = total;
    total += value;
  }
}
