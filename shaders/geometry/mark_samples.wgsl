import package::geometry::images::{frameCount, height, width};
import package::geometry::sample_mask::markSample;
import package::geometry::sample_voxels::PIXEL_BITS;
import package::gpu::integer::divide;
import package::gpu::slice::getThreadIndex;

// The highest priority in each of a pixel's two slots.
var<storage> priorities: array<vec2u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let area = width * height;
  if (index >= area * frameCount) { return; }
  let frame = divide(index, area).x;
  let pair = priorities[index];
  if (pair.x != 0u) { markSample(frame, pair.x & PIXEL_BITS); }
  if (pair.y != 0u) { markSample(frame, pair.y & PIXEL_BITS); }
}
