// A grid's cells serve as voxels. All points of one lie in the same slot, and its first entry is its leader.

import package::geometry::batch::{TILE, tiles};
import package::geometry::grid::{convertToCells, entries, getPointSlot, getSlotStart};
import package::gpu::slice::getGroupIndex;

var<storage, read_write> leaders: array<u32>;
// 1 for a leader.
var<storage, read_write> flags: array<u32>;

fn isSameVoxel(a: u32, b: u32) -> bool {
  return all(floor(convertToCells(entries[a].position)) == floor(convertToCells(entries[b].position)));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let entry = getGroupIndex(group) * TILE + thread.x;
  if (entry >= cloud.start + cloud.count) { return; }
  var leader = getSlotStart(cloud, getPointSlot(cloud, entries[entry].position));
  while (leader < entry && !isSameVoxel(leader, entry)) { leader++; }
  leaders[entry] = leader;
  flags[entry] = u32(leader == entry);
}
