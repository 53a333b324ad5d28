// Gives each pixel the normal of a plane fitted around it, and a slightly smoothed colour.

import package::gpu::slice::getThreadIndex;
import package::gpu::integer::divide;
import package::verification::color::{computeAppearance, packAppearance};
import package::verification::lens::{computeRay, computeTolerance, getPixelIndex, isInside, lens, PIXEL_SIDE};
import package::verification::surfel::Surfel;

// The standard deviation of the colour filter, in metres.
const COLOR_BLUR = 0.0018;

var<storage> samples: array<vec2u>;
var<storage, read_write> surfels: array<Surfel>;

fn fitNormal(pixel: vec2f, depth: f32) -> vec3f {
  let radius = 1.6 * computeTolerance(depth);
  let step = max(1.0, 0.5 * radius * lens.focal / depth);
  var first = vec4f();
  var squares = vec3f();
  var products = vec2f();
  for (var y = -2; y <= 2; y++) {
    for (var x = -2; x <= 2; x++) {
      let offset = round(step * vec2f(vec2i(x, y)));
      let depthOffset = bitcast<f32>(samples[getPixelIndex(pixel + offset)].x) - depth;
      let weight = f32(abs(depthOffset) < 0.5 * radius + 2.5 * length(offset) * depth / lens.focal);
      first += weight * vec4f(offset, depthOffset, 1.0);
      squares += weight * offset.xyx * offset.xyy;
      products += weight * offset * depthOffset;
    }
  }
  // The ridge term makes a line of pixels face the camera.
  let spread = squares - first.xyx * first.xyy / first.w + vec3f(0.5, 0.5, 0.0);
  let covariance = products - first.xy * first.z / first.w;
  let slope = (spread.yx * covariance - spread.z * covariance.yx) / (spread.x * spread.y - spread.z * spread.z);
  let ray = computeRay(pixel);
  let side = depth / lens.focal;
  return normalize(cross(ray * slope.y / side + vec3f(0.0, 1.0, 0.0), ray * slope.x / side + vec3f(1.0, 0.0, 0.0)));
}

fn smoothColor(pixel: vec2f, depth: f32) -> vec3f {
  let side = select(depth / lens.focal, PIXEL_SIDE, depth == 0.0);
  let falloff = -0.5 * side * side / (COLOR_BLUR * COLOR_BLUR);
  var total = vec4f();
  for (var y = -1; y <= 1; y++) {
    for (var x = -1; x <= 1; x++) {
      let sample = samples[getPixelIndex(pixel + vec2f(vec2i(x, y)))];
      let other = bitcast<f32>(sample.x);
      let near = sample.y != 0u && (other * depth == 0.0 || abs(other - depth) < 2.0 * computeTolerance(depth));
      total += f32(near) * exp(falloff * f32(x * x + y * y)) * vec4f(unpack4x8unorm(sample.y).rgb, 1.0);
    }
  }
  return total.rgb / total.w;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let pixel = vec2f(divide(index, u32(lens.size.x)).yx);
  if (!isInside(pixel)) { return; }
  let depth = bitcast<f32>(samples[index].x);
  if (samples[index].y == 0u) { return; }
  let color = smoothColor(pixel, depth);
  var normal = 0u;
  if (depth > 0.0) { normal = pack4x8snorm(vec4f(fitNormal(pixel, depth), 0.0)); }
  let labelled = pack4x8unorm(vec4f(color, 0.0)) | (samples[index].y & 0xff000000u);
  surfels[index] = Surfel(depth, normal, packAppearance(computeAppearance(color)), labelled);
}
