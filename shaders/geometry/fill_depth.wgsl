// Unprojects each pixel, and fills small holes. A pixel that stays without depth gets z = 0.

import package::geometry::batch::Point;
import package::geometry::camera::{Camera, unproject};
import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> colors: array<u32>;
// Two to a word.
var<storage> depths: array<u32>;
var<storage> cameras: array<Camera>;
var<storage, read_write> pixelPoints: array<Point>;
var<uniform> holeSize: u32;

fn readDepth(index: u32) -> u32 {
  return (depths[index / 2u] >> (16u * (index % 2u))) & 0xffffu;
}

// The first reading in a direction, and how many pixels away it is; zero if there is none within `holeSize`.
fn findReading(pixel: vec3u, direction: vec2i) -> vec2f {
  for (var steps = 1; steps <= i32(holeSize); steps++) {
    let neighbour = vec2u(vec2i(pixel.xy) + steps * direction);
    if (neighbour.x >= width || neighbour.y >= height) { break; }
    let depth = readDepth((pixel.z * height + neighbour.y) * width + neighbour.x);
    if (depth != 0u) { return vec2f(f32(depth), f32(steps)); }
  }
  return vec2f();
}

// A depth for a hole that has readings at both ends of an axis, and the hole's length along it.
fn interpolateHole(pixel: vec3u, axis: vec2i) -> vec2f {
  let a = findReading(pixel, -axis);
  let b = findReading(pixel, axis);
  if (a.x == 0.0 || b.x == 0.0) { return vec2f(0.0, 1e9); }
  // A hole at a step in depth is the projector's shadow, which falls on the farther surface.
  let isDepthEdge = abs(a.x - b.x) > 0.05 * min(a.x, b.x);
  return vec2f(select(mix(a.x, b.x, a.y / (a.y + b.y)), max(a.x, b.x), isDepthEdge), a.y + b.y - 1.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = getCellCoordinates(index, vec2u(width, height));
  if (pixel.z >= frameCount) { return; }
  var depth = f32(readDepth(index));
  if (depth == 0.0) {
    let across = interpolateHole(pixel, vec2i(1, 0));
    let down = interpolateHole(pixel, vec2i(0, 1));
    let shorter = select(across, down, down.y < across.y);
    depth = select(0.0, shorter.x, shorter.y <= f32(holeSize));
  }
  pixelPoints[index] = Point(unproject(cameras[pixel.z], vec2f(pixel.xy), depth), colors[index]);
}
