import package::geometry::batch::{TILE, tiles};
import package::geometry::grid::getSlotStart;
import package::gpu::slice::getGroupIndex;

var<storage> arrivals: array<vec2u>;
// Slot and index of each point, sorted by slot.
var<storage, read_write> scattered: array<vec2u>;
var<storage, read_write> maxSlotCount: atomic<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let index = getGroupIndex(group) * TILE + thread.x;
  if (index >= cloud.start + cloud.count) { return; }
  let arrival = arrivals[index];
  scattered[getSlotStart(cloud, arrival.x) + arrival.y] = vec2u(arrival.x, index);
  // An estimate suffices, and avoids contention on this word.
  if (arrival.y % 64u == 63u) { atomicMax(&maxSlotCount, arrival.y); }
}
