// Gives each cell of the grid its sample. A cell away from the surface takes the nearest of a few.

import package::meshes::model::batch::{batchIndex, enterModel, modelIndex};
import package::meshes::model::{convertToGrid, GRID_CELLS, GRID_SIDE, models, unpackPoint};

const COARSE_SAMPLE_COUNT = 256u;

var<storage> nearest: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = enterModel(group, thread);
  let cell = vec3f(vec3u(index, index / GRID_SIDE, index / (GRID_SIDE * GRID_SIDE)) % GRID_SIDE);
  var best = vec2f(1e30, 0.0);
  for (var i = 0u; i < COARSE_SAMPLE_COUNT; i++) {
    let offset = convertToGrid(unpackPoint(models[modelIndex].samples[i], 1.0).position) - cell;
    best = select(best, vec2f(dot(offset, offset), f32(i)), dot(offset, offset) < best.x);
  }
  let key = nearest[batchIndex * GRID_CELLS + index];
  models[modelIndex].grid[index] = select(key & 0xffffu, u32(best.y), key == 0u);
}
