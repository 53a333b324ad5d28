// Widens one frame's colours from three bytes to a word for each pixel.

import package::geometry::frame_colors::readFrameColor;
import package::gpu::slice::getThreadIndex;

var<storage, read_write> colors: array<u32>;
var<uniform> firstPixel: u32;
var<uniform> pixelCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getThreadIndex(thread);
  if (pixel < pixelCount) { colors[firstPixel + pixel] = readFrameColor(pixel); }
}
