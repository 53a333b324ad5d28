// Each thread registers the mesh to itself by ICP from one rotation, and scores the share of the surface that coincides.

import package::geometry::alignment::least_squares::{addConstraint, createConstraint, createRotation, Equations, Pivot, solveEquations};
import package::geometry::alignment::pose::{createPose, transformPoint};
import package::gpu::angle::PI;
import package::meshes::model::batch::{batchIndex, enterModel, modelIndex};
import package::meshes::model::{computeSurfaceDistance, findNearSample, models, unpackPoint};
import package::verification::hypothesis::Hypothesis;

// Every rotation lies within about 20° of a start.
const START_COUNT = 768u;
const ITERATION_COUNT = 10u;
// In diameters.
const TOLERANCE = 0.025;

var<storage, read_write> hypotheses: array<Hypothesis>;

// A super-Fibonacci spiral (Alexa, 2022). The first is the identity.
fn createStartRotation(index: u32) -> mat3x3f {
  let share = f32(index) / f32(START_COUNT);
  let angles = 2.0 * PI * fract(f32(index) * vec2f(0.70710678, 0.65199624));
  let vector = vec3f(sqrt(share) * vec2f(sin(angles.x), cos(angles.x)), sqrt(1.0 - share) * sin(angles.y));
  return createRotation(2.0 * vector / (sqrt(1.0 - share) * cos(angles.y) + 1e-9));
}

fn movePoint(pose: mat4x4f, index: u32) -> vec3f {
  return transformPoint(pose, unpackPoint(models[modelIndex].samples[index], models[modelIndex].radius).position);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = enterModel(group, thread);
  let diameter = models[modelIndex].diameter;
  let pivot = Pivot(vec3f(), 0.3 * diameter);
  var pose = createPose(createStartRotation(index), vec3f());
  for (var remaining = select(ITERATION_COUNT, 0u, index == 0u); remaining > 0u; remaining--) {
    let scale = 0.6 * TOLERANCE * diameter * f32(remaining);
    var equations = Equations();
    for (var i = select(32u, 128u, remaining < 3u); i > 0u; i--) {
      let position = movePoint(pose, i);
      let sample = findNearSample(modelIndex, position);
      let gap = dot(position - sample.position, sample.normal);
      let weight = scale * scale / (scale * scale + gap * gap);
      addConstraint(&equations, createConstraint(pivot, position, sample.normal, gap), weight * weight);
    }
    pose *= solveEquations(equations, pivot);
  }
  var overlap = 0.0;
  for (var i = 0u; i < 128u; i++) {
    let relative = computeSurfaceDistance(modelIndex, movePoint(pose, i)) / (TOLERANCE * diameter);
    overlap += max(0.0, 1.0 - relative * relative) / 128.0;
  }
  hypotheses[batchIndex * START_COUNT + index] = Hypothesis(pose, select(overlap, 1.001, index == 0u));
}
