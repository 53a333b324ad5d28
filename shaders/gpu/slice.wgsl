// A dispatch may be split into slices, so these functions give the index within the whole dispatch.

var<uniform> firstGroup: u32;

fn getGroupIndex(group: vec3u) -> u32 {
  return firstGroup + group.x;
}

// For kernels with 64 threads in a workgroup.
fn getThreadIndex(thread: vec3u) -> u32 {
  return 64u * firstGroup + thread.x;
}
