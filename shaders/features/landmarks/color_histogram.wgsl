// Counts colours by height, separately for surfaces that face up, such as floors and tables, and for the rest.

import package::features::landmarks::blocks::{Block, blockColumns, blockRows};
import package::geometry::images::{frameCount, getCellCoordinates};
import package::gpu::integer::roundToIndex;
import package::gpu::slice::getThreadIndex;

// The three log colour values, and metres above the camera.
const BINS = vec4u(5u, 14u, 14u, 9u);
const LOW = vec4f(-2.2, -0.4, -0.5, -1.5);
const HIGH = vec4f(0.8, 0.7, 0.8, 1.0);
const STRIDES = vec4u(1u, BINS.x, BINS.x * BINS.y, BINS.x * BINS.y * BINS.z);
const BIN_COUNT = 2u * STRIDES.w * BINS.w;
// Integer votes add up the same in any order.
const VOTE = 4096.0;

var<storage> blocks: array<Block>;
var<storage> blockNormals: array<vec3f>;
var<storage> upDirections: array<vec3f>;
var<storage, read_write> votes: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let frame = getCellCoordinates(index, vec2u(blockColumns, blockRows)).z;
  if (frame >= frameCount || blocks[index].position.z == 0.0) { return; }
  let facesUp = dot(blockNormals[index], upDirections[frame]) > 0.7;
  let value = vec4f(blocks[index].logColor, dot(blocks[index].position, upDirections[frame]));
  let position = clamp((value - LOW) / (HIGH - LOW), vec4f(), vec4f(0.9999)) * vec4f(BINS - 1u);
  let first = (2u * frame + u32(facesUp)) * STRIDES.w * BINS.w + dot(vec4u(position), STRIDES);
  for (var corner = 0u; corner < 16u; corner++) {
    let offset = (vec4u(corner) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
    let weights = select(1.0 - fract(position), fract(position), offset == vec4u(1u));
    atomicAdd(&votes[first + dot(offset, STRIDES)], roundToIndex(VOTE * weights.x * weights.y * weights.z * weights.w));
  }
}
