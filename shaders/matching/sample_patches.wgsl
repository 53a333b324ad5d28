// Copies up to `sampleLimit` evenly spaced patches of each query.

import package::features::patches::keypoints::MAX_PATCHES;
import package::gpu::sampling::getSampleIndex;
import package::gpu::slice::getThreadIndex;
import package::matching::patch::{countSamples, MAX_SAMPLES, Patch, patchCounts};

var<storage> patches: array<Patch>;
var<storage, read_write> samples: array<Patch>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let query = getThreadIndex(thread) / MAX_SAMPLES;
  let sample = getThreadIndex(thread) % MAX_SAMPLES;
  if (sample >= countSamples(query)) { return; }
  samples[getThreadIndex(thread)] = patches[query * MAX_PATCHES + getSampleIndex(sample, countSamples(query), patchCounts[query])];
}
