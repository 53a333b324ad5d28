import package::geometry::batch::{points, TILE, tiles};
import package::geometry::grid::getPointSlot;
import package::gpu::slice::getGroupIndex;

var<storage, read_write> slotCounts: array<atomic<u32>>;
// Each point's slot, and an index within it that depends on timing.
var<storage, read_write> arrivals: array<vec2u>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let index = getGroupIndex(group) * TILE + thread.x;
  if (index >= cloud.start + cloud.count) { return; }
  let slot = getPointSlot(cloud, points[index].position);
  arrivals[index] = vec2u(slot, atomicAdd(&slotCounts[cloud.firstSlot + slot], 1u));
}
