// One workgroup for each trial takes a step of coloured point-to-plane ICP (Park, Zhou and Koltun, 2017). Brightness is
// a logarithm, and its mean difference is subtracted, so a change of exposure has no effect.

import package::geometry::alignment::least_squares::{addConstraint, createConstraint, Equations, Pivot, updatePose};
import package::geometry::alignment::point_pair::{getPointPair, PointPair};
import package::geometry::alignment::trial::{countTrialSamples, Trial};
import package::geometry::batch::{getSquaredLength, points};
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

// Surfaces whose normals differ by over 60° are not the same surface.
const MIN_NORMAL_COSINE = 0.5;
// Highlights and shadows differ by more than this in log brightness.
const BRIGHTNESS_SCALE = 0.3;

var<storage, read_write> trials: array<Trial>;
// The distance from the surface at which a point's weight falls to a quarter.
var<uniform> robustScale: f32;
// Metres that count as much as a unit of log brightness.
var<uniform> colorLength: f32;

fn computeRobustWeight(residual: f32) -> f32 {
  let root = 1.0 / (1.0 + residual * residual);
  return root * root;
}

fn computePairWeight(pair: PointPair) -> f32 {
  return f32(pair.normalCosine > MIN_NORMAL_COSINE) * computeRobustWeight(dot(pair.normal, pair.offset) / robustScale);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = getGroupIndex(group);
  let trial = trials[index];
  // Sums are taken about a point of the cloud: raw coordinates would cancel in f32.
  let origin = points[select(trial.queryStart, 0u, trial.queryCount == 0u)].position;
  var first = vec4f();
  var second = vec4f();
  for (var sample = lane; sample < countTrialSamples(trial); sample += LANES) {
    let pair = getPointPair(trial, index, sample);
    let offset = pair.position - origin;
    first += computePairWeight(pair) * vec4f(offset, 1.0);
    second += computePairWeight(pair) * vec4f(getSquaredLength(offset), pair.brightnessDifference, 0.0, 0.0);
  }
  first = sumOverLanes(lane, first);
  second = sumOverLanes(lane, second) / max(first.w, 1e-20);
  let mean = first.xyz / max(first.w, 1e-20);
  let pivot = Pivot(origin + mean, sqrt(max(second.x - getSquaredLength(mean), robustScale * robustScale)));

  var equations = Equations();
  for (var sample = lane; sample < countTrialSamples(trial); sample += LANES) {
    let pair = getPointPair(trial, index, sample);
    let weight = computePairWeight(pair);
    let brightnessResidual = pair.brightnessDifference - second.y;
    addConstraint(&equations, createConstraint(pivot, pair.position, pair.normal, dot(pair.normal, pair.offset)), weight);
    addConstraint(
      &equations,
      createConstraint(pivot, pair.position, -colorLength * pair.gradient, colorLength * brightnessResidual),
      weight * computeRobustWeight(brightnessResidual / BRIGHTNESS_SCALE),
    );
  }
  let pose = updatePose(lane, trial.pose, pivot, equations);
  // Every thread has read the trial that is overwritten.
  storageBarrier();
  if (lane == 0u) { trials[index].pose = pose; }
}
