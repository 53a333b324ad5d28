// Moves the points that `offsets` counts to the start of their cloud, in order.

import package::geometry::batch::{Point, points, TILE, tiles};
import package::gpu::slice::getGroupIndex;

var<storage> offsets: array<u32>;
var<storage, read_write> keptPoints: array<Point>;
var<storage, read_write> sourceIndices: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let start = tiles[getGroupIndex(group)].start;
  let index = getGroupIndex(group) * TILE + thread.x;
  if (offsets[index + 1u] == offsets[index]) { return; }
  let kept = start + offsets[index] - offsets[start];
  keptPoints[kept] = points[index];
  sourceIndices[kept] = index;
}
