// Draws points into a range image in two passes: the nearest depth of each pixel, then sums over the points near it.
// The sums are integers, so their order does not matter.

import package::geometry::alignment::pose::transformPoint;
import package::geometry::batch::points;
import package::gpu::slice::getThreadIndex;
import package::verification::lens::{computeTolerance, getPixelIndex, isInside, MIN_DEPTH, project};

override SUM: bool;

var<uniform> firstPoint: u32;
var<uniform> pointCount: u32;
// Takes the points into the camera's frame.
var<storage> cameraPose: mat4x4f;
// Inverted bits of a depth, so that zero is empty and the maximum is the nearest.
var<storage, read_write> nearest: array<atomic<u32>>;
// For each pixel: red, green, blue, the count, the depth behind the nearest in units of 10 µm, and the largest label.
var<storage, read_write> sums: array<atomic<u32>>;
// For each point, its segment's index plus 1, or 0. Not read if `labelCount` is 0.
var<storage> pointLabels: array<u32>;
var<uniform> labelCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= pointCount) { return; }
  let point = points[firstPoint + index];
  let position = transformPoint(cameraPose, point.position);
  let pixel = project(position);
  if (position.z < MIN_DEPTH || !isInside(pixel)) { return; }
  let pixelIndex = getPixelIndex(pixel);
  if (!SUM) {
    atomicMax(&nearest[pixelIndex], ~bitcast<u32>(position.z));
    return;
  }
  // The two passes may round a point into different pixels.
  let nearestBits = atomicLoad(&nearest[pixelIndex]);
  if (nearestBits == 0u) { return; }
  let behind = abs(position.z - bitcast<f32>(~nearestBits));
  if (behind > 2.0 * computeTolerance(position.z)) { return; }
  atomicAdd(&sums[6u * pixelIndex], point.color & 255u);
  atomicAdd(&sums[6u * pixelIndex + 1u], (point.color >> 8u) & 255u);
  atomicAdd(&sums[6u * pixelIndex + 2u], (point.color >> 16u) & 255u);
  atomicAdd(&sums[6u * pixelIndex + 3u], 1u);
  atomicAdd(&sums[6u * pixelIndex + 4u], u32(behind * 1e5));
  if (labelCount > 0u) { atomicMax(&sums[6u * pixelIndex + 5u], pointLabels[firstPoint + index]); }
}
