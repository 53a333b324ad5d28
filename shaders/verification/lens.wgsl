// The pinhole camera of a range image. The outermost pixels stay empty, and stand for all that lies outside.

import package::gpu::integer::roundToIndex;

struct Intrinsics { centre: vec2f, size: vec2f, focal: f32 }

var<storage> lens: Intrinsics;

// In metres on the surface. Finer detail is lost to the offset between colour and depth.
const PIXEL_SIDE = 0.0025;
const MIN_DEPTH = 0.01;

fn project(position: vec3f) -> vec2f {
  return lens.centre + position.xy * (lens.focal / max(position.z, 1e-6));
}

fn computeRay(pixel: vec2f) -> vec3f {
  return vec3f((pixel - lens.centre) / lens.focal, 1.0);
}

fn isInside(pixel: vec2f) -> bool {
  return all(pixel > vec2f(0.5)) && all(pixel < lens.size - 1.5);
}

fn getPixelIndex(pixel: vec2f) -> u32 {
  let clamped = round(clamp(pixel, vec2f(), lens.size - 1.0));
  return roundToIndex(clamped.y * lens.size.x + clamped.x);
}

// The depth error of a consumer sensor, which grows with the square of the range. In metres.
fn computeTolerance(depth: f32) -> f32 {
  return 0.004 + 0.003 * min(depth * depth, 6.0);
}
