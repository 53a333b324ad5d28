// Moves each centre to the mean of its rows. One that has none stays where it is.

import package::gpu::slice::getThreadIndex;

var<storage> sums: array<vec4f>;
var<storage, read_write> centres: array<vec4f>;
var<uniform> wordCount: u32;
var<uniform> quads: u32;
var<uniform> runs: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let word = getThreadIndex(thread) / quads;
  if (word >= wordCount) { return; }
  var total = vec4f();
  var count = 0.0;
  for (var run = 0u; run < runs; run++) {
    let first = (run * wordCount + word) * (quads + 1u);
    total += sums[first + getThreadIndex(thread) % quads];
    count += sums[first + quads].x;
  }
  if (count > 0.0) { centres[getThreadIndex(thread)] = total / count; }
}
