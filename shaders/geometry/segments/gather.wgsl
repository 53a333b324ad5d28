// One workgroup for each selected segment copies its voxels into a cloud of a new batch, in order.

import package::geometry::batch::{cloudStarts, Point, points, tiles};
import package::gpu::slice::getGroupIndex;

const THREADS = 128u;

var<storage> roots: array<u32>;
// The root of each selected segment.
var<storage> selections: array<u32>;
var<storage, read_write> gathered: array<Point>;
var<workgroup> counts: array<u32, THREADS>;

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let selection = selections[getGroupIndex(group)];
  let runLength = (tiles[0].count + THREADS - 1u) / THREADS;
  let end = min(tiles[0].count, (lane + 1u) * runLength);
  var count = 0u;
  for (var i = lane * runLength; i < end; i++) { count += u32(selection == roots[i]); }
  counts[lane] = count;
  workgroupBarrier();

  var next = cloudStarts[getGroupIndex(group)];
  for (var i = 0u; i < lane; i++) { next += counts[i]; }
  for (var i = lane * runLength; i < end; i++) {
    if (selection != roots[i]) { continue; }
    gathered[next] = points[i];
    next++;
  }
}
