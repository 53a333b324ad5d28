// One workgroup for each frame turns its votes into a histogram of unit length.

import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

// That a colour occurs matters more than how often it does.
const EXPONENT = 0.3;

var<storage> votes: array<u32>;
var<storage, read_write> histograms: array<f32>;
var<uniform> binCount: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let begin = getGroupIndex(group) * binCount;
  var squares = 0.0;
  for (var i = begin + lane; i < begin + binCount; i += LANES) {
    if (votes[i] == 0u) { continue; }
    histograms[i] = pow(f32(votes[i]), EXPONENT);
    squares += histograms[i] * histograms[i];
  }
  let scale = inverseSqrt(max(1.0, sumOverLanes(lane, vec4f(squares)).x));
  for (var i = begin + lane; i < begin + binCount; i += LANES) { histograms[i] *= scale; }
}
