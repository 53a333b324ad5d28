// One workgroup estimates the sensor's noise from how far the range image's pixels lie off the line between two neighbours.

import package::gpu::quantile::{encodeKey, findQuantile, keys};
import package::gpu::reduce::{LANES, NONE};
import package::meshes::search::task::computeTypicalNoise;
import package::verification::lens::{getPixelIndex, lens};
import package::verification::surfel::surfels;

const PROBE_COUNT = 1024u;
// In metres. A sensor smooths its errors over less than this.
const NEIGHBOUR_DISTANCE = 0.015;
// The median deviation of a Kinect, over its `computeTypicalNoise`.
const TYPICAL_DEVIATION = 0.2;
const SCALE_RANGE = vec2f(0.25, 2.0);
// Neighbours whose normals differ by more lie across an edge.
const MIN_COSINE = 0.85;

var<storage, read_write> measuredScale: f32;

fn measureDeviation(probe: u32) -> u32 {
  let pixel = floor(lens.size * fract(f32(probe) * vec2f(0.7548777, 0.5698403)));
  let surfel = surfels[getPixelIndex(pixel)];
  let step = ceil(NEIGHBOUR_DISTANCE * lens.focal / max(surfel.depth, 0.01)) * select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), probe % 2u == 0u);
  let before = surfels[getPixelIndex(pixel - step)];
  let after = surfels[getPixelIndex(pixel + step)];
  if (surfel.depth == 0.0 || dot(unpack4x8snorm(before.normal), unpack4x8snorm(after.normal)) < MIN_COSINE) { return NONE; }
  let ends = vec2f(before.depth, after.depth);
  let deviation = (2.0 * ends.x * ends.y / (ends.x + ends.y) - surfel.depth) * unpack4x8snorm(surfel.normal).z;
  return encodeKey(abs(deviation) / computeTypicalNoise(surfel.depth));
}

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_id) thread: vec3u) {
  for (var i = thread.x; i < PROBE_COUNT; i += LANES) { keys[i] = measureDeviation(i); }
  let median = findQuantile(thread.x, 0u, PROBE_COUNT, 0.5);
  // Roughness is only a part of the error, since calibration errors do not show in it.
  if (thread.x == 0u) { measuredScale = clamp(sqrt(median / TYPICAL_DEVIATION), SCALE_RANGE.x, SCALE_RANGE.y); }
}
