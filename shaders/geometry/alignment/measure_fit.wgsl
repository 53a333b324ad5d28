// One workgroup for each trial measures how well its view covers its query.

import package::geometry::alignment::point_pair::getPointPair;
import package::geometry::alignment::trial::{countTrialSamples, sampleCount, Trial};
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

// Over the covered points, the sums of: 1, the squared error, the difference in brightness, and its square.
struct Fit { pose: mat4x4f, sums: vec4f }

var<storage> trials: array<Trial>;
var<storage, read_write> fits: array<Fit>;
// Negative where a point is not covered.
var<storage, read_write> errors: array<f32>;
var<uniform> inlierDistance: f32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = getGroupIndex(group);
  let trial = trials[index];
  var sums = vec4f();
  for (var sample = lane; sample < countTrialSamples(trial); sample += LANES) {
    let pair = getPointPair(trial, index, sample);
    let covered = pair.isValid && length(pair.offset) < inlierDistance;
    let error = abs(dot(pair.normal, pair.offset));
    sums += f32(covered) * vec4f(1.0, error * error, pair.brightnessDifference, pair.brightnessDifference * pair.brightnessDifference);
    errors[index * sampleCount + sample] = select(-1.0, error, covered);
  }
  sums = sumOverLanes(lane, sums);
  if (lane == 0u) { fits[index] = Fit(trial.pose, sums); }
}
