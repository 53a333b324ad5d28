// Keeps the `maxSegments` largest candidates, in descending order of size. Ties go to the lower root.

import package::geometry::segments::segment::Segment;
import package::gpu::slice::getThreadIndex;

var<storage> sizes: array<u32>;
var<storage> candidates: array<u32>;
var<storage> candidateCount: u32;
var<storage, read_write> segments: array<Segment>;
var<uniform> maxSegments: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  if (getThreadIndex(thread) >= candidateCount) { return; }
  let root = candidates[getThreadIndex(thread)];
  let size = sizes[root];
  var rank = 0u;
  for (var i = 0u; i < candidateCount; i++) {
    let other = candidates[i];
    rank += u32(sizes[other] > size || (sizes[other] == size && other < root));
  }
  if (rank < maxSegments) { segments[rank] = Segment(vec3f(), 0u, size, root); }
}
