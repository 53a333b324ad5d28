// Each pixel's grey value with those to its right, below, and below right: all that a bilinear sample needs.

import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> colors: array<u32>;
var<storage, read_write> greyQuads: array<u32>;

fn getGrey(index: u32) -> u32 {
  let rgb = (vec3u(colors[index]) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
  return (dot(rgb, vec3u(9798u, 19235u, 3735u)) + 16384u) >> 15u;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = getCellCoordinates(index, vec2u(width, height));
  if (pixel.z >= frameCount) { return; }
  let right = u32(pixel.x + 1u < width);
  let down = select(0u, width, pixel.y + 1u < height);
  let quad = vec4u(getGrey(index), getGrey(index + right), getGrey(index + down), getGrey(index + down + right));
  greyQuads[index] = dot(quad, vec4u(1u, 0x100u, 0x10000u, 0x1000000u));
}
