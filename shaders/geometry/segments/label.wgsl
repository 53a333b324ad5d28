// One workgroup for each segment labels its voxels and computes its centroid.

import package::geometry::batch::{points, tiles};
import package::geometry::segments::segment::Segment;
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

var<storage> roots: array<u32>;
// For each foreground voxel, its index among all voxels, which `pointCounts` and `labels` follow.
var<storage> sourceIndices: array<u32>;
var<storage> pointCounts: array<u32>;
var<storage, read_write> labels: array<u32>;
var<storage, read_write> segments: array<Segment>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = getGroupIndex(group);
  let root = segments[index].root;
  let end = select(0u, tiles[0].count, segments[index].voxelCount > 0u);
  // Sums are taken about the root, since raw coordinates would lose precision in f32.
  let origin = points[root].position;
  var total = vec4f();
  for (var i = lane; i < end; i += LANES) {
    if (roots[i] != root) { continue; }
    labels[sourceIndices[i]] = index + 1u;
    total += f32(pointCounts[sourceIndices[i]]) * vec4f(points[i].position - origin, 1.0);
  }
  total = sumOverLanes(lane, total);
  if (lane > 0u || end == 0u) { return; }
  segments[index].centroid = origin + total.xyz / total.w;
  segments[index].pointCount = u32(total.w);
}
