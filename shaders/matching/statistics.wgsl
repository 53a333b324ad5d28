// For each set, four rows: the mean, standard deviation, minimum and maximum of each value.

import package::gpu::slice::getThreadIndex;

var<storage> rows: array<vec4f>;
var<storage> offsets: array<u32>;
var<storage, read_write> statistics: array<vec4f>;
var<uniform> firstSet: u32;
var<uniform> setCount: u32;
var<uniform> quads: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread) / quads;
  let quad = getThreadIndex(thread) % quads;
  if (index >= setCount) { return; }
  let begin = offsets[index];
  let end = offsets[index + 1u];

  // Summed about the first row, so that equal rows give a deviation of exactly zero.
  let first = rows[begin * quads + quad];
  var total = vec4f();
  var lowest = first;
  var highest = first;
  for (var row = begin + 1u; row < end; row++) {
    let value = rows[row * quads + quad];
    total += value - first;
    lowest = min(lowest, value);
    highest = max(highest, value);
  }
  let mean = clamp(first + total / f32(end - begin), lowest, highest);
  var squares = vec4f();
  for (var row = begin; row < end; row++) {
    let deviation = rows[row * quads + quad] - mean;
    squares += deviation * deviation;
  }

  let output = 4u * (firstSet + index) * quads + quad;
  statistics[output] = mean;
  statistics[output + quads] = sqrt(squares / max(1.0, f32(end - begin - 1u)));
  statistics[output + 2u * quads] = lowest;
  statistics[output + 3u * quads] = highest;
}
