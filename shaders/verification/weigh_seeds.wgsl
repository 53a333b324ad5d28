// Gives each seed the frequency of its colour.

import package::gpu::slice::getThreadIndex;
import package::verification::color_frequency::{computeColorFrequency, seedCount, seeds};

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= seedCount) { return; }
  if (seeds[index].position.z > 0.0) { seeds[index].colorFrequency = computeColorFrequency(seeds[index].descriptor[0].xyz, vec3f(), 0.0); }
}
