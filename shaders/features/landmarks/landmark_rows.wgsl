// Extends each SURF descriptor by other viewpoint-invariant values: metric size, colour, slope and height.

import package::features::landmarks::blocks::{Block, blockSide, getBlockIndex};
import package::features::landmarks::landmark::{getPixel, LANDMARK_LENGTH, LandmarkPoint, MAX_LANDMARKS, targets};
import package::features::surf::keypoint::{isSelected, keypoints};
import package::gpu::slice::getThreadIndex;

// Replaces a missing depth, in metres.
const DEFAULT_DEPTH = 2.5;

var<storage> surfRows: array<array<vec4f, 16>>;
var<storage> points: array<LandmarkPoint>;
var<storage> blocks: array<Block>;
var<storage> blockNormals: array<vec3f>;
var<storage> upDirections: array<vec3f>;
var<storage, read_write> rows: array<array<vec4f, LANDMARK_LENGTH / 4u>>;
// 0 if the camera may have any roll, and 1 otherwise.
var<uniform> upWeight: f32;

fn getBlock(pixel: vec2f) -> vec2i {
  return vec2i(floor(pixel / f32(blockSide)));
}

fn averageLogColor(frame: u32, pixel: vec2f) -> vec3f {
  var total = vec3f();
  for (var i = 0; i < 9; i++) { total += blocks[getBlockIndex(frame, getBlock(pixel) + vec2i(i % 3, i / 3) - 1)].logColor; }
  return total / 9.0;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (!isSelected(index)) { return; }
  let keypoint = keypoints[index];
  let frame = index / MAX_LANDMARKS;
  let row = u32(targets[frame].slot) * MAX_LANDMARKS + index % MAX_LANDMARKS;

  // Signed square roots keep a few strong gradients from outweighing the rest.
  var total = 1e-10;
  for (var quad = 0; quad < 16; quad++) { total += dot(abs(surfRows[index][quad]), vec4f(1.0)); }
  for (var quad = 0; quad < 16; quad++) {
    let values = surfRows[index][quad];
    rows[row][quad] = sign(values) * sqrt(abs(values) / total);
  }

  let pixel = getPixel(keypoint);
  let position = points[row].position;
  let logSize = log(keypoint.size / targets[frame].focalLength * select(position.z, DEFAULT_DEPTH, position.z == 0.0));
  let offsets = vec3f(0.6 * keypoint.size, -0.6 * keypoint.size, 0.0);
  let ring = averageLogColor(frame, pixel + offsets.xz) + averageLogColor(frame, pixel + offsets.yz)
    + averageLogColor(frame, pixel + offsets.zx) + averageLogColor(frame, pixel + offsets.zy);
  let up = upWeight * upDirections[frame];
  let slope = dot(blockNormals[getBlockIndex(frame, getBlock(pixel))], up);
  rows[row][16] = vec4f(0.2 * logSize, vec3f(0.3, 1.0, 1.0) * averageLogColor(frame, pixel));
  rows[row][17] = vec4f(ring.yz / 4.0, 0.13 * slope, 0.27 * dot(position, up));
}
