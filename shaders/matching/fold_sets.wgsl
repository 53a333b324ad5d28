// Folds one axis of a matrix set by set. The output keeps the larger of its previous value and the new value.

import package::gpu::slice::getThreadIndex;

const MINIMUM = 0u;
const MAXIMUM = 1u;
const MEAN = 2u;

override FOLD: u32;

var<storage> values: array<f32>;
var<storage> offsets: array<u32>;
var<storage, read_write> folded: array<f32>;
// The output's size, and whether the sets lie along its rows' index (1) or its columns' (0).
var<uniform> rowCount: u32;
var<uniform> columnCount: u32;
var<uniform> foldRows: u32;
var<uniform> inputStride: u32;
var<uniform> outputStart: u32;
var<uniform> outputStride: u32;

fn combineValues(a: vec4f, b: vec4f) -> vec4f {
  return select(select(a + b, max(a, b), FOLD == MAXIMUM), min(a, b), FOLD == MINIMUM);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread) / columnCount;
  let column = getThreadIndex(thread) % columnCount;
  if (row >= rowCount) { return; }
  let index = select(column, row, foldRows == 1u);
  let start = select(row * inputStride, column, foldRows == 1u);
  let stride = select(1u, inputStride, foldRows == 1u);
  let begin = offsets[index];
  let end = offsets[index + 1u];

  // Four values an iteration, the last of them repeated past the end.
  var partial = vec4f(select(values[start + begin * stride], 0.0, FOLD == MEAN));
  for (var i = begin; i < end; i += 4u) {
    let indices = i + vec4u(0u, 1u, 2u, 3u);
    let addresses = start + min(indices, vec4u(end - 1u)) * stride;
    let loaded = vec4f(values[addresses.x], values[addresses.y], values[addresses.z], values[addresses.w]);
    partial = combineValues(partial, select(loaded, vec4f(), (indices >= vec4u(end)) & vec4(FOLD == MEAN)));
  }
  let halves = combineValues(partial, partial.zwxy);
  var result = combineValues(halves, halves.yxwz).x;
  if (FOLD == MEAN) { result /= f32(end - begin); }
  let output = outputStart + row * outputStride + column;
  folded[output] = max(folded[output], result);
}
