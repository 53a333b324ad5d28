import package::gpu::slice::getThreadIndex;

// Shape comes first in a row, and is zero only if the whole row is.
var<storage> rows: array<array<vec4f, 336>>;
var<storage, read_write> described: array<u32>;
var<uniform> count: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread);
  if (row >= count) { return; }
  var largest = vec4f();
  for (var quad = 0u; quad < 88u; quad++) { largest = max(largest, rows[row][quad]); }
  described[row] = u32(any(largest > vec4f()));
}
