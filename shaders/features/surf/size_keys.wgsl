// Makes a key for gpu/sort of each keypoint's size. Each size has several buckets, which keeps them small.

import package::features::surf::keypoint::{isSelected, keypointCount, keypoints};
import package::gpu::slice::getThreadIndex;

const BUCKETS_PER_SIZE = 16u;
const BUCKET_COUNT = 256u * BUCKETS_PER_SIZE;

var<storage, read_write> keys: array<vec4u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keypointCount) { return; }
  let size = select(0u, min(u32(keypoints[index].size), 255u), isSelected(index));
  keys[index] = vec4u(1u + size * BUCKETS_PER_SIZE + index % BUCKETS_PER_SIZE, 0u, 0u, 0u);
}
