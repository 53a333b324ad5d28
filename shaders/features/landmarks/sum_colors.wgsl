// Each thread adds up one column of a frame.

import package::geometry::images::{frameCount, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> colors: array<u32>;
var<storage, read_write> colorSums: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let frame = getThreadIndex(thread) / width;
  if (frame >= frameCount) { return; }
  let top = frame * width * height + getThreadIndex(thread) % width;
  var total = vec3u();
  for (var row = 0u; row < height; row++) {
    total += (vec3u(colors[top + row * width]) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
  }
  for (var channel = 0u; channel < 3u; channel++) { atomicAdd(&colorSums[4u * frame + channel], total[channel]); }
}
