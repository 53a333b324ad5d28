// Normalises exposure and white balance. The curve is nearly a logarithm, so shadows get as many keypoints as lit parts.

import package::features::landmarks::color::getRelativeColor;
import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

// A colour of about six times the mean becomes white.
const GAIN = 1.18;

var<storage> colors: array<u32>;
var<storage, read_write> normalizedColors: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let frame = getCellCoordinates(index, vec2u(width, height)).z;
  if (frame >= frameCount) { return; }
  let relative = getRelativeColor(colors[index], frame);
  normalizedColors[index] = pack4x8unorm(vec4f(GAIN * relative / (relative + 1.0), 0.0));
}
