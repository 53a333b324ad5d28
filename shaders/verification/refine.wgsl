// Each thread refines one pose by projective ICP on depth, colour and outline, and scores it.

import package::geometry::alignment::least_squares::{createConstraint, addConstraint, Equations, Pivot, createRotation, solveEquations};
import package::geometry::alignment::pose::{transformPoint, createPose, rotateVector};
import package::gpu::random::{getRandomBits, convertToUnitFloat};
import package::gpu::slice::getGroupIndex;
import package::verification::observation::{computeFit, observePoint, observeRim, MIN_FACING, scorePose};
import package::verification::hypothesis::{findBestStart, Hypothesis};
import package::verification::lens::computeTolerance;
import package::verification::templates::{getColorWeight, templates};

// The noise of appearance, between two frames of one surface.
const COLOR_NOISE = 0.12;

var<storage, read_write> hypotheses: array<Hypothesis>;
// For each template. A multiple of 32.
var<uniform> resultCount: u32;
// This many threads share a start, and all but the first perturb it.
var<uniform> fanOut: u32;
// In radians, and in radii of the template.
var<uniform> perturbation: f32;
var<uniform> iterationCount: u32;
var<uniform> maxPoints: u32;
// The factor on the depth tolerance in the first iteration.
var<uniform> initialToleranceScale: f32;
// From 0 to 1. Pushing the rim out finds the edges of a face, but turns a curved view to face the camera.
var<uniform> rimPush: f32;

fn drawVector(seed: u32) -> vec3f {
  return 2.0 * vec3f(convertToUnitFloat(getRandomBits(seed, 0u)), convertToUnitFloat(getRandomBits(seed, 1u)), convertToUnitFloat(getRandomBits(seed, 2u))) - 1.0;
}

fn perturb(pose: mat4x4f, radius: f32, copy: u32) -> mat4x4f {
  // Copies range from slight changes to the full amount.
  let amount = perturbation * f32(copy) / f32(fanOut);
  let shift = drawVector(2u * copy) * vec3f(1.0, 1.0, 0.0) * min(0.025, 0.5 * radius) * amount;
  // A large view moves too far at its ends under a rotation that suits a small one.
  let turn = drawVector(2u * copy + 1u) * amount * min(1.0, 0.03 / radius);
  return createPose(createRotation(turn), shift) * pose;
}

// `offset` is the scan's mean appearance less the template's.
struct Step { pose: mat4x4f, offset: vec3f }

// `change` holds the weighted sum of the scan's appearance less the template's, and the sum of the weights.
struct Constraints { equations: Equations, pivot: Pivot, change: vec4f }

// From every `stride`th point, starting at `first`, so that several threads can share a pose.
fn gatherConstraints(last: Step, templateIndex: u32, toleranceScale: f32, colorWeight: f32, first: u32, stride: u32) -> Constraints {
  let pose = last.pose;
  let pivot = Pivot(transformPoint(pose, vec3f()), templates[templateIndex].radius);
  let tolerance = computeTolerance(pivot.centre.z);
  let depthWeight = 4.0 / (tolerance * tolerance);
  var equations = Equations();
  var change = vec4f();
  for (var remaining = (min(maxPoints, templates[templateIndex].pointCount) + stride - 1u - first) / stride; remaining > 0u; remaining--) {
    let i = first + stride * (remaining - 1u);
    let observation = observePoint(pose, templateIndex, i);
    let weight = f32(observation.facing > MIN_FACING) * computeFit(observation, 1.5 * toleranceScale * tolerance);
    addConstraint(&equations, createConstraint(pivot, observation.position, observation.normal, observation.gap), weight * depthWeight);
    let difference = colorWeight * (observation.appearance - templates[templateIndex].points[i].appearance);
    let residual = dot(templates[templateIndex].points[i].colorAxis, difference - last.offset);
    let gradient = rotateVector(pose, templates[templateIndex].points[i].gradient);
    let colorTermWeight = (weight + 0.5 * f32(observation.colorOnly)) * colorWeight * 0.3 / (COLOR_NOISE * COLOR_NOISE + residual * residual);
    addConstraint(&equations, createConstraint(pivot, observation.position, gradient, residual), colorTermWeight);
    change += weight * vec4f(difference, 1.0);
  }
  // A rim that overhangs is pulled in, and one that the surface continues past is pushed out.
  let maxDistance = 0.003 * toleranceScale;
  for (var remaining = (min(maxPoints / 4u, templates[templateIndex].rimCount) + stride - 1u - first) / stride; remaining > 0u; remaining--) {
    let i = first + stride * (remaining - 1u);
    let inner = observeRim(pose, templateIndex, i, -maxDistance);
    let outer = observeRim(pose, templateIndex, i, maxDistance);
    let overhangs = inner.gap > 2.0 * toleranceScale * tolerance || inner.color == 0u;
    let residual = maxDistance * select(-rimPush * computeFit(outer, tolerance), 1.0, overhangs);
    let outward = rotateVector(pose, templates[templateIndex].rim[i].outward);
    let weight = f32(inner.facing > MIN_FACING) * select(computeFit(inner, toleranceScale * tolerance), 1.0, overhangs);
    addConstraint(&equations, createConstraint(pivot, inner.position, outward, residual), 0.15 * weight * depthWeight);
  }
  // As much as half a point holds the pose still.
  let prior = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1) * (0.5 * depthWeight / f32(stride));
  equations.rotations += prior;
  equations.translations += prior;
  return Constraints(equations, pivot, change);
}

fn iterate(last: Step, templateIndex: u32, toleranceScale: f32) -> Step {
  let gathered = gatherConstraints(last, templateIndex, toleranceScale, getColorWeight(templateIndex), 0u, 1u);
  return Step(last.pose * solveEquations(gathered.equations, gathered.pivot), gathered.change.xyz / max(gathered.change.w, 1e-6));
}

// The first step of the result `index`.
fn perturbStart(pose: mat4x4f, templateIndex: u32, index: u32) -> Step {
  return Step(perturb(pose, templates[templateIndex].radius, index % fanOut), vec3f());
}

// `remaining` counts the iterations down to 1.
fn getToleranceScale(remaining: u32) -> f32 {
  return mix(1.0, initialToleranceScale, f32(remaining - 1u) / f32(iterationCount));
}

fn writeResult(pose: mat4x4f, templateIndex: u32, index: u32) {
  hypotheses[index] = Hypothesis(pose, scorePose(pose, templateIndex, 2u * maxPoints, 1.5));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let templateIndex = getGroupIndex(group) / (resultCount / 32u);
  let index = 32u * getGroupIndex(group) + thread.x;
  let start = findBestStart(index / fanOut);
  if (start.score <= 0.0) { return; }
  var step = perturbStart(start.pose, templateIndex, index);
  for (var remaining = iterationCount; remaining > 0u; remaining--) { step = iterate(step, templateIndex, getToleranceScale(remaining)); }
  writeResult(step.pose, templateIndex, index);
}
