// Orders each bucket: an index goes after those of all smaller keys, and after lower indices of an equal key.

import package::gpu::slice::getThreadIndex;

var<storage> keys: array<vec4u>;
var<storage> bucketStarts: array<u32>;
var<storage> scattered: array<u32>;
var<storage, read_write> sortedIndices: array<u32>;
var<uniform> bucketCount: u32;

fn isBefore(a: vec4u, b: vec4u) -> bool {
  let less = a < b;
  let equal = a == b;
  return less.x | (equal.x & (less.y | (equal.y & (less.z | (equal.z & less.w)))));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  if (getThreadIndex(thread) >= bucketStarts[bucketCount]) { return; }
  let index = scattered[getThreadIndex(thread)];
  let key = keys[index];
  let begin = bucketStarts[key.x - 1u];
  var position = begin;
  for (var left = bucketStarts[key.x] - begin; left > 0u; left--) {
    let other = scattered[begin + left - 1u];
    position += u32(isBefore(vec4u(keys[other].yzw, other), vec4u(key.yzw, index)));
  }
  sortedIndices[position] = index;
}
