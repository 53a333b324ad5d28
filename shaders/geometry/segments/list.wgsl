// Lists the roots of the segments that are large enough, in an order that depends on timing.

import package::geometry::batch::{points, tiles};
import package::geometry::planes::plane::computeNoiseFactor;
import package::gpu::slice::getThreadIndex;

var<storage> sizes: array<u32>;
var<storage, read_write> candidates: array<u32>;
var<storage, read_write> candidateCount: atomic<u32>;
var<uniform> minSize: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let root = getThreadIndex(thread);
  if (root >= tiles[0].count) { return; }
  // Far from the sensor, depth quantisation cuts surfaces into strips.
  let noise = computeNoiseFactor(points[root].position);
  if (f32(sizes[root]) >= f32(minSize) * noise * noise) { candidates[atomicAdd(&candidateCount, 1u)] = root; }
}
