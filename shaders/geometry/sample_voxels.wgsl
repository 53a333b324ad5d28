// Samples a frame evenly by area: each pixel gets a random priority, and mark_samples keeps each voxel's highest.
// Voxels are hashed, so about one in a hundred shares its slot and may get no sample.

import package::geometry::batch::Point;
import package::geometry::images::{frameCount, height, width};
import package::geometry::sample_mask::markSample;
import package::gpu::integer::{divide, roundToIntegers};
import package::gpu::random::{getRandomBits, hashWord};
import package::gpu::slice::getThreadIndex;

// A priority has random high bits, and the pixel's index in these low bits.
const PIXEL_BITS = 0x3fffffu;

var<storage> pixelPoints: array<Point>;
// Two slots for each pixel.
var<storage, read_write> priorities: array<atomic<u32>>;
// 0 keeps every pixel that has depth.
var<uniform> spacing: f32;
var<uniform> seed: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let area = width * height;
  if (index >= area * frameCount) { return; }
  let position = pixelPoints[index].position;
  if (position.z == 0.0) { return; }
  let frameAndPixel = divide(index, area);
  let pixel = frameAndPixel.y;
  if (spacing == 0.0) {
    markSample(frameAndPixel.x, pixel);
    return;
  }

  let voxel = vec3u(roundToIntegers(vec4f(position / max(spacing, 1e-5), 0.0)).xyz);
  let hash = hashWord(voxel.x + hashWord(voxel.y + hashWord(voxel.z)));
  let slot = 2u * (index - pixel) + hash % (2u * area);
  let priority = (getRandomBits(seed, pixel) & ~PIXEL_BITS) | pixel;
  atomicMax(&priorities[slot], priority);
}
