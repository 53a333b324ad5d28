// Describes the material at each node of a grid: its colour and gradient, how they differ from the surroundings, and its
// slope and height. Walls and floors have no keypoints, yet they are what two far-apart views of a room share.

import package::features::landmarks::blocks::{Block, blockColumns, getBlockIndex};
import package::features::landmarks::landmark::LANDMARK_LENGTH;
import package::gpu::slice::getThreadIndex;

const DENSE_COLOR_LENGTH = 20u;
// Shadows change brightness more than colour.
const COLOR_WEIGHTS = vec3f(0.3, 1.0, 1.0);

struct Window { logColor: vec3f, deviation: vec3f, gradient: vec2f }

var<storage> blocks: array<Block>;
var<storage> blockNormals: array<vec3f>;
var<storage> upDirections: array<vec3f>;
// `capacity` block indices for each frame, of which `counts` are used.
var<storage> nodes: array<u32>;
var<storage> counts: array<u32>;
// Padded to the length of a landmark.
var<storage, read_write> rows: array<array<vec4f, LANDMARK_LENGTH / 4u>>;
var<uniform> capacity: u32;
var<uniform> frameCount: u32;

// Over a square of blocks that is `side` wide.
fn measureWindow(frame: u32, middle: vec2i, side: i32) -> Window {
  var sums = Window();
  for (var y = 0; y < side; y++) {
    for (var x = 0; x < side; x++) {
      let block = blocks[getBlockIndex(frame, middle + vec2i(x, y) - side / 2)];
      let logColor = COLOR_WEIGHTS * block.logColor;
      sums = Window(sums.logColor + logColor, sums.deviation + logColor * logColor, sums.gradient + vec2f(block.gradientX, block.gradientY));
    }
  }
  let area = f32(side * side);
  let mean = sums.logColor / area;
  return Window(mean, sqrt(max(vec3f(), sums.deviation / area - mean * mean)), sums.gradient / area + 0.0025);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let frame = index / capacity;
  if (frame >= frameCount || index % capacity >= counts[frame]) { return; }
  let centre = vec2i(vec2u(nodes[index] % blockColumns, nodes[index] / blockColumns));
  let inner = measureWindow(frame, centre, 3);
  let near = measureWindow(frame, centre, 7);
  let wide = measureWindow(frame, centre, 11);
  let above = measureWindow(frame, centre - vec2i(0, 6), 5);
  let below = measureWindow(frame, centre + vec2i(0, 6), 5);
  let block = getBlockIndex(frame, centre);
  let values = array(
    vec4f(1.6 * inner.logColor, 0.15 * log(inner.gradient.x + inner.gradient.y)),
    vec4f(3.0 * (inner.logColor - wide.logColor), 0.15 * log(wide.gradient.x + wide.gradient.y)),
    vec4f(4.0 * near.deviation, 0.15 * log(near.gradient.x / near.gradient.y)),
    vec4f(2.0 * (above.logColor - inner.logColor), 0.2 * dot(blockNormals[block], upDirections[frame])),
    vec4f(2.0 * (below.logColor - inner.logColor), 0.4 * dot(blocks[block].position, upDirections[frame])),
  );
  for (var quad = 0u; quad < DENSE_COLOR_LENGTH / 4u; quad++) { rows[index][quad] = values[quad]; }
}
