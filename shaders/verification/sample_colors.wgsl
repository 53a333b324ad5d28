// Gives each pixel of a range image the colour of a frame, also where the frame has no depth.

import package::geometry::alignment::pose::inverseTransformPoint;
import package::geometry::camera::{Camera, computeDistortion};
import package::geometry::frame_colors::readFrameColor;
import package::gpu::slice::getThreadIndex;
import package::gpu::integer::{divide, roundToIndex};
import package::verification::lens::{computeRay, isInside, lens};

override HAS_MASK: bool;

var<storage> cameraPose: mat4x4f;
var<storage> camera: Camera;
var<uniform> frameWidth: u32;
var<uniform> frameHeight: u32;
// A byte for each pixel, which is zero outside the object. Not read unless `HAS_MASK`.
var<storage> mask: array<u32>;
var<storage, read_write> colors: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = vec2f(divide(index, u32(lens.size.x)).yx);
  if (!isInside(pixel)) { return; }
  var total = vec4f();
  for (var corner = 0u; corner < 4u; corner++) {
    let sight = inverseTransformPoint(cameraPose, computeRay(pixel + 0.5 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 0.25));
    if (sight.z < 1e-3) { continue; }
    let ray = sight.xy / sight.z;
    let distortion = computeDistortion(camera, ray);
    let source = round(camera.centre + camera.focal * (ray * distortion.z + distortion.xy));
    if (any(source < vec2f()) || any(source >= vec2f(vec2u(frameWidth, frameHeight)))) { continue; }
    let sourceIndex = roundToIndex(source.y) * frameWidth + roundToIndex(source.x);
    if (HAS_MASK && extractBits(mask[sourceIndex / 4u], 8u * (sourceIndex % 4u), 8u) == 0u) { continue; }
    total += vec4f(unpack4x8unorm(readFrameColor(sourceIndex)).rgb, 1.0);
  }
  if (total.a >= 2.0) { colors[index] = pack4x8unorm(total / total.a); }
}
