// One workgroup refines each pose by the ICP of refine.wgsl. Rotations that the scan hardly constrains keep their last
// values, so that a symmetric object does not spin.

import package::geometry::alignment::least_squares::{computeTrace, createRotation, DAMPING, Equations, invertSymmetric, Pivot, sumEquations};
import package::geometry::alignment::pose::createPose;
import package::gpu::slice::getGroupIndex;
import package::verification::hypothesis::{findBestStart, Hypothesis};
import package::verification::observation::scorePose;
import package::verification::refine::Step;
import package::verification::refine_shared::{advance, Progress};
import package::verification::templates::getColorWeight;

// The factor on the depth tolerance in the first step.
const FIRST_TOLERANCE_SCALE = 3.0;
const COLOR_STEP_COUNT = 8u;
// Colour that is not registered to depth pulls a pose off the surface. So further steps use shape alone, and their pose
// is kept if its depths agree this many times as well.
const SHAPE_STEP_COUNT = 3u;
const MIN_SHAPE_GAIN = 1.03;
// A rotation is weakly constrained below this share of the weight of the depth constraints. Sensor noise alone gives a
// surface of revolution about a third of it.
const MIN_CONSTRAINT = 0.03;
// A pose loses up to this share of its score, which it reaches at this rotation from the last, in radians.
const TURN_PENALTY = 0.08;
const FULL_PENALTY_TURN = 0.25;
const SCORED_POINTS = 256u;
const IDENTITY = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

struct Anchor {
  // The template's pose if it has not moved.
  pose: mat4x4f,
  // 1 if colour gradients constrain the pose, else 0.
  printWeight: f32,
  // Weak rotations are held unless the free pose scores this many times as much.
  minFreeGain: f32,
}

var<storage, read_write> results: array<Hypothesis>;
// For each template.
var<storage> anchors: array<Anchor>;
// For each template.
var<uniform> poseCount: u32;

var<workgroup> hasStart: u32;
var<workgroup> candidates: array<Hypothesis, 2>;

fn getRotation(pose: mat4x4f) -> mat3x3f {
  return transpose(mat3x3f(pose[0].xyz, pose[1].xyz, pose[2].xyz));
}

// The angle between two poses in radians, if it is small.
fn computeTurn(a: mat4x4f, b: mat4x4f) -> f32 {
  return sqrt(max(0.0, 3.0 - computeTrace(getRotation(a) * transpose(getRotation(b)))));
}

// Undoes the weakly constrained part of the rotation from `anchor` to `pose`, with the translation that then fits best.
// `scale` is the reciprocal of the summed weights of the depth constraints.
fn holdWeakRotations(pose: mat4x4f, anchor: mat4x4f, e: Equations, pivot: Pivot, scale: f32) -> mat4x4f {
  let coupling = invertSymmetric(e.translations * scale + IDENTITY * DAMPING) * transpose(e.mixed * scale);
  let reduced = (e.rotations - e.mixed * coupling) * (scale / MIN_CONSTRAINT);
  // Its eigenvalues are near 1 for the strong rotations, and near 0 for the weak ones.
  let highPass = IDENTITY - invertSymmetric(reduced * reduced + IDENTITY);
  let back = getRotation(anchor) * transpose(getRotation(pose));
  // The inverse of `createRotation`.
  let backVector = 2.0 * vec3f(back[1].z - back[2].y, back[2].x - back[0].z, back[0].y - back[1].x) / max(1.0 + computeTrace(back), 0.1);
  let squared = highPass * highPass;
  let weak = backVector - squared * (squared * backVector);
  let rotation = createRotation(weak);
  return pose * createPose(rotation, pivot.centre - rotation * pivot.centre - coupling * (weak * pivot.spread));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = getGroupIndex(group);
  let templateIndex = index / poseCount;
  let start = findBestStart(index);
  if (thread.x == 0u) { hasStart = u32(start.score > 0.0); }
  if (workgroupUniformLoad(&hasStart) == 0u) { return; }
  let anchor = anchors[templateIndex];
  let colorWeight = anchor.printWeight * getColorWeight(templateIndex);
  var progress = Progress(Step(start.pose, vec3f()), Pivot(), 0.0);
  var kept = Progress();
  var equations = Equations();
  for (var i = 0u; i < COLOR_STEP_COUNT + SHAPE_STEP_COUNT; i++) {
    let toleranceScale = mix(FIRST_TOLERANCE_SCALE, 1.0, saturate(2.0 * f32(i) / f32(COLOR_STEP_COUNT)));
    progress = advance(thread.x, progress.step, templateIndex, toleranceScale, f32(i < COLOR_STEP_COUNT) * colorWeight);
    let isLast = i + 1u == COLOR_STEP_COUNT + SHAPE_STEP_COUNT;
    if (i + 1u == COLOR_STEP_COUNT || (isLast && progress.fit > MIN_SHAPE_GAIN * kept.fit)) {
      kept = progress;
      if (thread.x == 1u) { equations = sumEquations(); }
    }
  }
  if (thread.x < 2u) {
    var pose = kept.step.pose;
    if (thread.x == 1u) {
      let scale = 1.0 / max(computeTrace(sumEquations().translations), 1e-20);
      pose = holdWeakRotations(pose, anchor.pose, equations, kept.pivot, scale);
    }
    candidates[thread.x] = Hypothesis(pose, scorePose(pose, templateIndex, SCORED_POINTS, 1.5));
  }
  workgroupBarrier();
  if (thread.x != 0u) { return; }
  let chosen = candidates[u32(candidates[0].score < anchor.minFreeGain * candidates[1].score)];
  // Of several starts that fit alike, the one that has turned least wins.
  let turn = saturate(computeTurn(chosen.pose, anchor.pose) / FULL_PENALTY_TURN);
  results[index] = Hypothesis(chosen.pose, chosen.score * (1.0 - TURN_PENALTY * turn * turn));
}
