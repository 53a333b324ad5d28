// Offers each sample to the eight grid cells around it, which keep the nearest.

import package::gpu::integer::roundToIndex;
import package::meshes::model::batch::{batchIndex, enterModel, modelIndex};
import package::meshes::model::{convertToGrid, getCellIndex, GRID_CELLS, models, unpackPoint};

// A measure of nearness, above a sample's index. Zero is empty.
var<storage, read_write> nearest: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let sample = enterModel(group, thread);
  let position = convertToGrid(unpackPoint(models[modelIndex].samples[sample], 1.0).position);
  for (var corner = 0u; corner < 8u; corner++) {
    let cell = floor(position) + vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
    atomicMax(&nearest[batchIndex * GRID_CELLS + getCellIndex(cell)], (roundToIndex(1000.0 * (2.0 - distance(cell, position))) << 16u) | sample);
  }
}
