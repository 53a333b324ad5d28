// Unprojects one frame's valid pixels into the points of its cloud.

import package::geometry::batch::Point;
import package::geometry::camera::unproject;
import package::geometry::frame_colors::readFrameColor;
import package::geometry::images::width;
import package::geometry::pixel_runs::{camera, getPixelPair, runs};
import package::gpu::slice::getGroupIndex;

override USE_COLOR: bool;

var<storage, read_write> points: array<Point>;

fn createPoint(pixel: vec2u, depth: f32) -> Point {
  var color = 0u;
  if (USE_COLOR) { color = readFrameColor(pixel.y * width + pixel.x); }
  return Point(unproject(camera, vec2f(pixel), depth), color);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let pair = getPixelPair(runs[getGroupIndex(group)], thread.x);
  if (pair.depth.x > 0.0) { points[pair.points.x] = createPoint(pair.pixel, pair.depth.x); }
  if (pair.depth.y > 0.0) { points[pair.points.y] = createPoint(pair.pixel + vec2u(1u, 0u), pair.depth.y); }
}
