// Each block's normal, from the blocks around it; zero where too few of them have depth.

import package::features::landmarks::blocks::{Block, blockColumns, blockRows, getBlockIndex};
import package::geometry::images::{frameCount, getCellCoordinates};
import package::gpu::slice::getThreadIndex;

var<storage> blocks: array<Block>;
var<storage, read_write> blockNormals: array<vec3f>;

fn computeTangent(block: vec3u, axis: vec2i) -> vec3f {
  var total = vec3f();
  for (var step = 1; step <= 3; step++) {
    for (var shift = -1; shift <= 1; shift++) {
      let middle = vec2i(block.xy) + shift * axis.yx;
      let forward = blocks[getBlockIndex(block.z, middle + step * axis)].position;
      let backward = blocks[getBlockIndex(block.z, middle - step * axis)].position;
      total += f32(min(forward.z, backward.z) > 0.0) * (forward - backward);
    }
  }
  return total;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let block = getCellCoordinates(getThreadIndex(thread), vec2u(blockColumns, blockRows));
  if (block.z >= frameCount) { return; }
  let normal = cross(computeTangent(block, vec2i(0, 1)), computeTangent(block, vec2i(1, 0)));
  blockNormals[getThreadIndex(thread)] = normal * inverseSqrt(max(dot(normal, normal), 1e-20));
}
