import package::geometry::batch::{Point, points, TILE, tiles};
import package::geometry::grid::{entries, getPointSlot, getSlotStart};
import package::gpu::slice::getGroupIndex;

var<storage> leaders: array<u32>;
// For each entry, how many leaders precede it.
var<storage> offsets: array<u32>;
var<storage, read_write> voxels: array<Point>;
var<storage, read_write> pointCounts: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let entry = getGroupIndex(group) * TILE + thread.x;
  if (entry >= cloud.start + cloud.count || leaders[entry] != entry) { return; }

  let origin = entries[entry].position;
  var positionSum = vec4f();
  var colorSum = vec4f();
  let end = getSlotStart(cloud, getPointSlot(cloud, origin) + 1u);
  for (var left = end - entry; left > 0u; left--) {
    let i = end - left;
    if (leaders[i] != entry) { continue; }
    let member = points[entries[i].index];
    positionSum += vec4f(member.position - origin, 1.0);
    colorSum += unpack4x8unorm(member.color);
  }
  let voxel = cloud.start + offsets[entry] - offsets[cloud.start];
  voxels[voxel] = Point(origin + positionSum.xyz / positionSum.w, pack4x8unorm(colorSum / positionSum.w));
  pointCounts[voxel] = u32(positionSum.w);
}
