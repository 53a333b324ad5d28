// Copies each voxel's value to its points.

import package::geometry::batch::{TILE, tiles};
import package::geometry::grid::entries;
import package::gpu::slice::getGroupIndex;

var<storage> leaders: array<u32>;
var<storage> offsets: array<u32>;
var<storage> voxelValues: array<u32>;
var<storage, read_write> pointValues: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let entry = getGroupIndex(group) * TILE + thread.x;
  if (entry >= cloud.start + cloud.count) { return; }
  pointValues[entries[entry].index] = voxelValues[cloud.start + offsets[leaders[entry]] - offsets[cloud.start]];
}
