// Samples a frame's depth and colour for those pixels of a range image that lie in one of some discs.

import package::geometry::camera::{Camera, computeDistortion};
import package::geometry::frame_colors::readFrameColor;
import package::gpu::integer::{divide, roundToIndex};
import package::gpu::slice::getThreadIndex;
import package::verification::lens::{computeRay, computeTolerance, isInside, lens};

override HAS_COLOR: bool;

// The centre and the radius of each disc, in pixels of the range image.
var<storage> discs: array<vec4f>;
var<uniform> discCount: u32;
var<storage> camera: Camera;
var<uniform> frameWidth: u32;
var<uniform> frameHeight: u32;
// Two pixels to a word.
var<storage> depths: array<u32>;
// As resolve.wgsl writes them, without labels.
var<storage, read_write> samples: array<vec2u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = vec2f(divide(index, u32(lens.size.x)).yx);
  var isCovered = false;
  for (var i = discCount; i > 0u; i--) { isCovered |= distance(pixel, discs[i - 1u].xy) < discs[i - 1u].z; }
  if (!isCovered || !isInside(pixel)) { return; }
  var color = vec4f();
  var readings = vec4f();
  for (var corner = 0u; corner < 4u; corner++) {
    let ray = computeRay(pixel + 0.5 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 0.25).xy;
    let distortion = computeDistortion(camera, ray);
    let source = round(camera.centre + camera.focal * (ray * distortion.z + distortion.xy));
    if (any(source < vec2f()) || any(source >= vec2f(vec2u(frameWidth, frameHeight)))) { continue; }
    let sourceIndex = roundToIndex(source.y) * frameWidth + roundToIndex(source.x);
    readings = vec4f(f32(extractBits(depths[sourceIndex / 2u], 16u * (sourceIndex % 2u), 16u)) / camera.depthScale, readings.xyz);
    if (HAS_COLOR) { color += vec4f(unpack4x8unorm(readFrameColor(sourceIndex)).rgb, 1.0); }
  }
  let valid = select(vec4f(1e9), readings, readings > vec4f());
  let nearest = min(min(valid.x, valid.y), min(valid.z, valid.w));
  let weights = vec4f(readings > vec4f()) * vec4f(readings < vec4f(nearest + 2.0 * computeTolerance(nearest)));
  let depth = dot(weights, readings) / max(dot(weights, vec4f(1.0)), 1.0);
  if (depth == 0.0 && color.a == 0.0) { return; }
  samples[index] = vec2u(bitcast<u32>(depth), pack4x8unorm(vec4f(color.rgb / max(color.a, 1.0), 0.0)) | (1u << 24u));
}
