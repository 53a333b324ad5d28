// The Kinect's noise model, applied to a ray's true colour and depth.

import package::geometry::images::{getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;
import package::simulation::noise::{computeValueNoise, hashCell};

// The Kinect's depth is 351.3 / (1092.5 − disparity) metres, for integer disparities.
const DISPARITY_SCALE = 351.3;
const DISPARITY_OFFSET = 1092.5;
const PROJECTOR = vec3f(0.075, 0.0, 0.0);
const MISS = 1e9;

struct Viewpoint {
  // From the camera's frame to the world's.
  rotation: mat3x3f,
  position: vec3f,
  seed: u32,
}

struct Pixel {
  color: u32,
  // Millimetres, plus 65536 inside the mask.
  depth: u32,
}

struct RayResult {
  // Linear red, green and blue.
  light: vec3f,
  depth: f32,
  // The cosine between the surface's normal and the ray.
  facing: f32,
  // Whether the projector's light misses the point.
  shadowed: bool,
  masked: bool,
}

var<storage> viewpoints: array<Viewpoint>;
var<storage, read_write> pixels: array<Pixel>;
var<uniform> focal: f32;

// Column, row and shot.
fn getPixel(thread: vec3u) -> vec3u {
  return getCellCoordinates(getThreadIndex(thread), vec2u(width, height));
}

// In the camera's frame.
fn getPixelRay(pixel: vec3u) -> vec3f {
  return normalize(vec3f(vec2f(pixel.xy) - 0.5 * vec2f(vec2u(width - 1u, height - 1u)), focal));
}

fn getProjectorPosition(viewpoint: Viewpoint) -> vec3f {
  return viewpoint.position + viewpoint.rotation * PROJECTOR;
}

fn writePixel(pixel: vec3u, result: RayResult) {
  let seed = i32(viewpoints[pixel.z].seed);
  let at = vec2f(pixel.xy);
  let colorNoise = 0.016 * (hashCell(vec3i(vec2i(pixel.xy), seed)) - 0.5);
  let color = pow(max(vec3f(1e-4), result.light), vec3f(1.0 / 2.2)) + colorNoise;

  // The sensor matches windows of a few pixels, so its errors come in patches.
  let disparityNoise = 0.8 * (computeValueNoise(at / 3.0, seed + 1) - 0.5);
  let depth = DISPARITY_SCALE / max(1.0, DISPARITY_OFFSET - round(DISPARITY_OFFSET - DISPARITY_SCALE / result.depth + disparityNoise));
  // It reads nothing at a grazing angle, in the projector's shadow, and at random.
  let dropoutNoise = computeValueNoise(at / 2.0, seed + 2);
  let isDropout = result.facing < 0.1 + 0.15 * dropoutNoise || result.shadowed || dropoutNoise > 0.975 || depth > 10.0;
  let reading = select(u32(1000.0 * depth + 0.5), 0u, isDropout) + 65536u * u32(result.masked);
  pixels[(pixel.z * height + pixel.y) * width + pixel.x] = Pixel(pack4x8unorm(vec4f(color, 1.0)), reading);
}
