// Describes a lattice of pixels by three rings in their tangent planes.

import package::gpu::angle::PI;
import package::gpu::slice::getThreadIndex;
import package::gpu::integer::divide;
import package::verification::color::{COLOR_WEIGHTS, unpackAppearance};
import package::verification::lens::{computeRay, computeTolerance, getPixelIndex, project};
import package::verification::seed::{createTangentFrame, Seed};
import package::verification::surfel::surfels;

const TAPS = 10;

var<uniform> stride: u32;
var<uniform> columnCount: u32;
var<uniform> seedCount: u32;
var<storage, read_write> seeds: array<Seed>;

// Means over the taps that land on nearby surface. `coplanar` is a share of all taps.
struct Ring { appearance: vec3f, variance: f32, cosine: f32, coplanar: f32 }

fn sampleRing(position: vec3f, axes: mat3x3f, centre: vec3f, radius: f32) -> Ring {
  // The centre counts as one tap, so that no ring is empty.
  var total = vec4f(centre, 1.0);
  var sums = vec3f(dot(centre, centre), 1.0, 0.0);
  for (var tap = 0; tap < TAPS; tap++) {
    let angle = f32(tap) * (2.0 * PI / f32(TAPS));
    let expected = position + axes * vec3f(radius * cos(angle), radius * sin(angle), 0.0);
    let surfel = surfels[getPixelIndex(project(expected))];
    let offset = expected * (surfel.depth / max(expected.z, 1e-6)) - position;
    let height = dot(offset, axes[2]);
    let cosine = dot(unpack4x8snorm(surfel.normal).xyz, axes[2]);
    let weight = f32(length(offset) < 1.5 * radius + 0.003 && height < 0.5 * radius + 0.002 && cosine > 0.3);
    let appearance = unpackAppearance(surfel.appearance);
    let coplanar = cosine > 0.9 && abs(height) < 0.1 * radius + 0.5 * computeTolerance(position.z);
    total += weight * vec4f(appearance, 1.0);
    sums += weight * vec3f(dot(appearance, appearance), cosine, f32(coplanar));
  }
  let mean = total.xyz / total.w;
  return Ring(mean, max(0.0, sums.x / total.w - dot(mean, mean)), sums.y / total.w, sums.z / f32(TAPS));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= seedCount) { return; }
  let pixel = vec2f(divide(index, columnCount).yx * stride);
  let surfel = surfels[getPixelIndex(pixel)];
  if (surfel.depth == 0.0) { return; }
  let position = computeRay(pixel) * surfel.depth;
  let axes = createTangentFrame(normalize(unpack4x8snorm(surfel.normal).xyz));
  let centre = unpackAppearance(surfel.appearance);
  let inner = sampleRing(position, axes, centre, 0.007);
  let middle = sampleRing(position, axes, centre, 0.02);
  let outer = sampleRing(position, axes, centre, 0.05);
  seeds[index] = Seed(position, 0.0, axes[2], (surfel.color >> 24u) - 1u, mat3x4f(
    vec4f(COLOR_WEIGHTS * inner.appearance, sqrt(inner.variance)),
    vec4f(COLOR_WEIGHTS * middle.appearance, sqrt(middle.variance)),
    vec4f(1.5 * middle.cosine, 0.4 * middle.coplanar, 0.5 * outer.cosine, 0.5 * outer.coplanar),
  ));
}
