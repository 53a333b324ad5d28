// One workgroup for each trial runs all iterations of projective point-to-plane ICP against the trial's references.
// The landmarks that agree with the initial pose constrain the directions that depth leaves free, as along a wall.

import package::geometry::alignment::correspondences::{computeRelativeError, correspondences, pairStarts};
import package::geometry::alignment::least_squares::{addConstraint, addEquations, createConstraint, Equations, laneEquations, Pivot, solveEquations, sumEquations, updatedPose};
import package::geometry::alignment::pose::{rotateVector, transformPoint};
import package::geometry::batch::getSquaredLength;
import package::geometry::surfaces::lookup::{computeNoise, getSampleCell, invertPose, projectToCell, querySlot, readCell, references, surfaces};
import package::gpu::reduce::LANES;
import package::gpu::slice::getGroupIndex;

struct AlignedPose {
  // Takes the trial's first reference into the query.
  pose: mat4x4f,
  // The same, if the colour image's focal length were wrong by `MAGNIFICATION`.
  perturbedPose: mat4x4f,
  inlierCount: u32,
  // The inliers that still agree with `pose`.
  retainedCount: u32,
}

const THREADS = 128u;
// Each thread's samples in an iteration, over all references. Coarse iterations take half.
const SAMPLES_PER_THREAD = 32u;
const COARSE_ITERATIONS = 10u;
const ITERATIONS = 14u;
// In units of noise: the distance at which a point's weight falls to a quarter, at first and after the coarse iterations.
const FIRST_SCALE = 20.0;
const LAST_SCALE = 1.5;
const MIN_NORMAL_COSINE = 0.7;
// Landmarks' errors are correlated, so all together count as at most so many.
const EFFECTIVE_INLIER_COUNT = 32.0;
// Colour that is not registered to depth is off by about this factor.
const MAGNIFICATION = 0.1;
// Noisy normals feign a constraint along a plane, so depth counts less where sensitivity is measured.
const PERTURBED_DEPTH_WEIGHT = 0.15;
const PIVOT = Pivot(vec3f(0.0, 0.0, 1.5), 1.0);

// One for each trial. Those of one pair of frames are consecutive.
var<storage> initialPoses: array<mat4x4f>;
var<storage> referenceStarts: array<u32>;
var<storage, read_write> alignedPoses: array<AlignedPose>;
var<uniform> trialsPerPair: u32;

var<workgroup> inlierCount: atomic<u32>;
var<workgroup> retainedCount: atomic<u32>;

// `gain` scales the residuals.
fn gatherSurfaces(lane: u32, trial: u32, pose: mat4x4f, iteration: u32, weight: f32, gain: f32) -> Equations {
  let scale = FIRST_SCALE * pow(LAST_SCALE / FIRST_SCALE, min(1.0, f32(iteration) / f32(COARSE_ITERATIONS)));
  let first = referenceStarts[trial];
  let count = referenceStarts[trial + 1u] - first;
  let stepCount = select(SAMPLES_PER_THREAD, SAMPLES_PER_THREAD / 2u, iteration < COARSE_ITERATIONS) / count;
  let sampleWeight = weight * f32(SAMPLES_PER_THREAD) / f32(stepCount * count);
  let queryLens = surfaces[querySlot].lens;
  var equations = Equations();
  var sample = f32(lane);
  for (var left = count; left > 0u; left--) {
    let reference = references[first + left - 1u];
    let lens = surfaces[reference.slot].lens;
    let toReference = invertPose(pose) * reference.pose;
    let toQuery = invertPose(toReference);
    for (var step = stepCount; step > 0u; step--) {
      let query = readCell(querySlot, queryLens, getSampleCell(sample));
      sample += f32(THREADS);
      let view = readCell(reference.slot, lens, projectToCell(lens, transformPoint(toReference, query.position)));
      let normal = rotateVector(toQuery, view.normal);
      let offset = transformPoint(toQuery, view.position) - query.position;
      let noise = computeNoise(vec2f(query.position.z, view.position.z));
      let distance = dot(normal, offset);
      let limit = scale * noise;
      let isPaired = (min(query.position.z, view.position.z) > 0.0) & (dot(normal, query.normal) > MIN_NORMAL_COSINE)
        & (getSquaredLength(offset) < 16.0 * limit * limit);
      let root = f32(isPaired) / (noise * (1.0 + distance * distance / (limit * limit)));
      addConstraint(&equations, createConstraint(PIVOT, query.position, normal, gain * distance), sampleWeight * root * root);
    }
  }
  return equations;
}

fn gatherLandmarks(lane: u32, trial: u32, pose: mat4x4f, isPerturbed: bool) -> Equations {
  let pair = trial / trialsPerPair;
  let share = min(1.0, EFFECTIVE_INLIER_COUNT / max(1.0, f32(atomicLoad(&inlierCount))));
  var equations = Equations();
  for (var i = pairStarts[pair] + lane; i < pairStarts[pair + 1u]; i += THREADS) {
    let c = correspondences[i];
    if (computeRelativeError(initialPoses[trial], c) >= 1.0) { continue; }
    let position = transformPoint(pose, c.view);
    let error = computeRelativeError(pose, c);
    let weight = 4.0 * share / (c.tolerance * c.tolerance * (1.0 + error));
    let shift = MAGNIFICATION * (rotateVector(pose, vec3f(c.view.xy, 0.0)) - vec3f(c.query.xy, 0.0));
    let offset = select(position - c.query, shift, isPerturbed);
    addConstraint(&equations, createConstraint(PIVOT, position, vec3f(1, 0, 0), offset.x), weight);
    addConstraint(&equations, createConstraint(PIVOT, position, vec3f(0, 1, 0), offset.y), weight);
    addConstraint(&equations, createConstraint(PIVOT, position, vec3f(0, 0, 1), offset.z), weight);
    if (isPerturbed && error < 4.0) { atomicAdd(&retainedCount, 1u); }
  }
  return equations;
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let trial = getGroupIndex(group);
  let lane = thread.x;
  let pair = trial / trialsPerPair;
  var pose = initialPoses[trial];
  for (var i = pairStarts[pair] + lane; i < pairStarts[pair + 1u]; i += THREADS) {
    if (computeRelativeError(pose, correspondences[i]) < 1.0) { atomicAdd(&inlierCount, 1u); }
  }
  workgroupBarrier();

  for (var iteration = 0u; iteration <= ITERATIONS; iteration++) {
    let isPerturbed = iteration == ITERATIONS;
    let equations = addEquations(
      gatherSurfaces(lane, trial, pose, iteration, select(1.0, PERTURBED_DEPTH_WEIGHT, isPerturbed), f32(!isPerturbed)),
      gatherLandmarks(lane, trial, pose, isPerturbed),
    );
    if (lane < LANES) { laneEquations[lane] = equations; }
    workgroupBarrier();
    for (var first = LANES; first < THREADS; first += LANES) {
      if (lane - first < LANES) { laneEquations[lane - first] = addEquations(laneEquations[lane - first], equations); }
      workgroupBarrier();
    }
    if (lane == 0u) {
      updatedPose = pose * solveEquations(sumEquations(), PIVOT);
      if (isPerturbed) { alignedPoses[trial] = AlignedPose(pose, updatedPose, atomicLoad(&inlierCount), atomicLoad(&retainedCount)); }
    }
    pose = workgroupUniformLoad(&updatedPose);
  }
}
