// Makes a key for gpu/sort of each row: the bucket is its frame and its nearest word.

import package::gpu::slice::getThreadIndex;
import package::matching::nearest_key::getNearestIndex;

var<storage> nearest: array<u32>;
var<storage, read_write> keys: array<vec4u>;
var<uniform> keyCount: u32;
var<uniform> capacity: u32;
var<uniform> vocabularySize: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keyCount || nearest[index] == 0u) { return; }
  keys[index] = vec4u(1u + index / capacity * vocabularySize + getNearestIndex(nearest[index]), 0u, 0u, 0u);
}
