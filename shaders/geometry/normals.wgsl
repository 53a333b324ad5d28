import package::geometry::batch::{isEmptyTile, TILE, tiles};
import package::geometry::grid::{entries, iterateAroundTile};
import package::geometry::plane_fit::fitNormal;
import package::gpu::slice::getGroupIndex;

var<storage, read_write> normals: array<vec3f>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  if (isEmptyTile(cloud, tile)) { return; }
  let entry = entries[tile * TILE + lane];
  let normal = fitNormal(cloud, entry.position, iterateAroundTile(cloud, tile));
  if (tile * TILE + lane < cloud.start + cloud.count) { normals[entry.index] = normal; }
}
