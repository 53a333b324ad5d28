// Lists the `maxCount` strongest keypoints of each frame. The rest of a frame's list stays zero.

import package::features::surf::keypoint::Keypoint;
import package::features::surf::sort_key::{BUCKETS_PER_FRAME, decodeKey};
import package::geometry::images::frameCount;
import package::gpu::slice::getThreadIndex;

var<storage> keys: array<vec4u>;
var<storage> sortedIndices: array<u32>;
var<storage> bucketStarts: array<u32>;
var<storage, read_write> keypoints: array<Keypoint>;
var<uniform> maxCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let frame = index / maxCount;
  if (frame >= frameCount) { return; }
  let position = bucketStarts[frame * BUCKETS_PER_FRAME] + index % maxCount;
  if (position < bucketStarts[(frame + 1u) * BUCKETS_PER_FRAME]) { keypoints[index] = decodeKey(keys[sortedIndices[position]]); }
}
