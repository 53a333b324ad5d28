// Flags the points that lie on no support.

import package::geometry::batch::{points, tiles};
import package::geometry::planes::plane::{getSide, PLANE_COUNT, planes};
import package::gpu::slice::getThreadIndex;

var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= tiles[0].count) { return; }
  let position = points[index].position;
  var isForeground = true;
  for (var rank = 0u; rank < PLANE_COUNT; rank++) {
    if (planes[rank].isSupport > 0.0) { isForeground &= getSide(planes[rank], position) != 0; }
  }
  flags[index] = u32(isForeground);
}
