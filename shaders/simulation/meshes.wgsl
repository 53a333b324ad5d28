// Lights the rasterised surface of each pixel, and applies the sensor's model to it.

import package::geometry::images::{frameCount, height, width};
import package::simulation::lamps::shadePoint;
import package::simulation::sensor::{focal, getPixel, getPixelRay, MISS, PROJECTOR, RayResult, writePixel};

// In pixels: how far a surface may lie behind the projector's depth image, whose rays pass beside the camera's points.
const SHADOW_BIAS = 4.0;

// In the camera's frame.
struct Surface { normal: vec3f, color: u32 }

var<storage> surfaces: array<Surface>;
// The rasteriser's inverted bits of a depth, or zero.
var<storage> cameraDepths: array<u32>;
var<storage> projectorDepths: array<u32>;

fn decodeDepth(bits: u32) -> f32 {
  return bitcast<f32>(select(~bits, bitcast<u32>(f32(MISS)), bits == 0u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getPixel(thread);
  if (pixel.z >= frameCount) { return; }
  let index = pixel.y * width + pixel.x;
  let view = getPixelRay(pixel);
  let depth = decodeDepth(cameraDepths[index]);
  let normal = faceForward(surfaces[index].normal, view, surfaces[index].normal);
  let albedo = pow(max(vec3f(1e-4), unpack4x8unorm(surfaces[index].color).rgb), vec3f(2.2));

  let column = round(f32(pixel.x) - focal * PROJECTOR.x / depth);
  let projectorDepth = decodeDepth(projectorDepths[pixel.y * width + u32(max(0.0, column))]);
  let shadowed = column >= 0.0 && projectorDepth < depth * (1.0 - SHADOW_BIAS / focal);
  writePixel(pixel, RayResult(shadePoint(albedo, normal, view), depth, -dot(normal, view), shadowed, false));
}
