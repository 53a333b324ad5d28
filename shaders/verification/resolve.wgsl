// Turns the sums of splat.wgsl into a depth and a colour for each pixel, and interpolates across small holes.

import package::gpu::slice::getThreadIndex;
import package::gpu::integer::divide;
import package::verification::lens::{computeTolerance, getPixelIndex, isInside, lens};

// In pixels to each side. Without a colour, a wider hole may be the background.
const MAX_DISTANCE_WITH_COLOR = 5;

// From sample_colors.wgsl, or zero.
var<storage> colors: array<u32>;
var<storage> nearest: array<u32>;
var<storage> sums: array<u32>;
// The bits of the depth, and the colour as in `Surfel`.
var<storage, read_write> samples: array<vec2u>;

// Red, green, blue and depth. Zero if the pixel is empty.
fn readMean(index: u32) -> vec4f {
  let count = f32(sums[6u * index + 3u]);
  if (count == 0.0) { return vec4f(); }
  let color = vec3f(vec3u(sums[6u * index], sums[6u * index + 1u], sums[6u * index + 2u])) / (255.0 * count);
  return vec4f(color, bitcast<f32>(~nearest[index]) + 1e-5 * f32(sums[6u * index + 4u]) / count);
}

struct Neighbour { mean: vec4f, distance: f32 }

fn findNeighbour(pixel: vec2f, direction: vec2f, maxDistance: i32) -> Neighbour {
  for (var step = 1; step <= maxDistance; step++) {
    let mean = readMean(getPixelIndex(pixel + f32(step) * direction));
    if (mean.w > 0.0) { return Neighbour(mean, f32(step)); }
  }
  return Neighbour();
}

// Zero unless one surface lies on both sides.
fn interpolate(pixel: vec2f, direction: vec2f, maxDistance: i32) -> vec4f {
  let before = findNeighbour(pixel, -direction, maxDistance);
  if (before.distance == 0.0) { return vec4f(); }
  let after = findNeighbour(pixel, direction, maxDistance);
  let span = before.distance + after.distance;
  let limit = 2.0 * computeTolerance(before.mean.w) + span * before.mean.w / lens.focal;
  let continuous = after.distance > 0.0 && abs(before.mean.w - after.mean.w) < limit;
  return select(vec4f(), mix(before.mean, after.mean, before.distance / span), continuous);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = vec2f(divide(index, u32(lens.size.x)).yx);
  if (!isInside(pixel)) { return; }
  let maxDistance = select(MAX_DISTANCE_WITH_COLOR, 1, colors[index] == 0u);
  var mean = readMean(index);
  if (mean.w == 0.0) { mean = interpolate(pixel, vec2f(1.0, 0.0), maxDistance); }
  if (mean.w == 0.0) { mean = interpolate(pixel, vec2f(0.0, 1.0), maxDistance); }
  if (mean.w == 0.0 && colors[index] == 0u) { return; }
  let color = select(colors[index], pack4x8unorm(mean), colors[index] == 0u) & 0xffffffu;
  samples[index] = vec2u(bitcast<u32>(mean.w), color | ((sums[6u * index + 5u] + 1u) << 24u));
}
