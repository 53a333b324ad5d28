// Keeps the best of each run of `fanIn` hypotheses.

import package::gpu::slice::getGroupIndex;
import package::verification::hypothesis::{findBestStart, Hypothesis};

var<storage, read_write> hypotheses: array<Hypothesis>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = 32u * getGroupIndex(group) + thread.x;
  hypotheses[index] = findBestStart(index);
}
