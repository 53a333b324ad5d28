// The integral image: running sums along each row, then (COLUMNS) down each column.

import package::geometry::images::{frameCount, height, width};
import package::gpu::slice::getThreadIndex;

override COLUMNS: bool;

var<storage> greyQuads: array<u32>;
var<storage, read_write> integral: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let lines = select(height, width, COLUMNS);
  let frame = getThreadIndex(thread) / lines;
  let line = getThreadIndex(thread) % lines;
  if (frame >= frameCount) { return; }
  let first = (frame * (height + 1u) + 1u) * (width + 1u) + 1u + line * select(width + 1u, 1u, COLUMNS);
  var total = 0u;
  for (var i = 0u; i < select(width, height, COLUMNS); i++) {
    let at = first + i * select(1u, width + 1u, COLUMNS);
    if (COLUMNS) { total += integral[at]; } else { total += greyQuads[(frame * height + line) * width + i] & 255u; }
    integral[at] = total;
  }
}
