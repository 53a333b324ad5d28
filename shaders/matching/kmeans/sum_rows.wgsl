// Each thread adds one quad of a run of rows to its own sums, so that the order is deterministic. One more quad counts them.

import package::gpu::slice::getThreadIndex;

var<storage> rows: array<vec4f>;
var<storage> words: array<u32>;
// For each run, word and quad.
var<storage, read_write> sums: array<vec4f>;
var<uniform> rowCount: u32;
var<uniform> wordCount: u32;
var<uniform> quads: u32;
var<uniform> runLength: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let run = getThreadIndex(thread) / (quads + 1u);
  let quad = getThreadIndex(thread) % (quads + 1u);
  for (var row = run * runLength; row < min(rowCount, (run + 1u) * runLength); row++) {
    let value = select(rows[row * quads + min(quad, quads - 1u)], vec4f(1.0), quad == quads);
    sums[(run * wordCount + words[row]) * (quads + 1u) + quad] += value;
  }
}
