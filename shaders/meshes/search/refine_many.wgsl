// Each thread refines and scores one pose. Threads that share a start first vary it, by a symmetry or at random.

import package::geometry::alignment::least_squares::{createRotation, solveEquations};
import package::geometry::alignment::pose::createPose;
import package::gpu::integer::divide;
import package::gpu::random::getRandomBits;
import package::gpu::slice::getGroupIndex;
import package::meshes::group::findGroup;
import package::meshes::model::{models, SYMMETRY_COUNT};
import package::meshes::search::comparison::{createComparison, gatherSums};
import package::meshes::search::constraints::{gatherMeshConstraints, getPivot, iterationCount};
import package::meshes::search::projection::createProjection;
import package::meshes::search::score::{computeLogOdds, computeRoughLogOdds, convertToScore};
import package::meshes::search::task::tasks;
import package::verification::hypothesis::{Hypothesis, starts};

// Whether the poses are too rough for `computeLogOdds`.
override IS_ROUGH: bool;

// If it is `SYMMETRY_COUNT`, a start is varied by the mesh's symmetries, as far as it has any.
var<uniform> fanOut: u32;
// In radians, and in radii.
var<uniform> perturbation: f32;
var<uniform> scoredPoints: u32;
// Of each task's starts, so many are refined whatever their scores. The others need `minScore`.
var<uniform> minStartCount: u32;
var<uniform> minScore: f32;
var<storage, read_write> hypotheses: array<Hypothesis>;

fn createVariation(modelIndex: u32, copy: u32, seed: u32) -> mat4x4f {
  if (fanOut == SYMMETRY_COUNT && models[modelIndex].symmetries[copy].score > 0.0) { return models[modelIndex].symmetries[copy].pose; }
  // Copies range from no change to the full amount.
  let amount = perturbation * sqrt(f32(copy) / f32(fanOut));
  let shift = 0.5 * models[modelIndex].radius * unpack4x8snorm(getRandomBits(seed, 0u)).xyz;
  return createPose(createRotation(amount * unpack4x8snorm(getRandomBits(seed, 1u)).xyz), amount * shift);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = 32u * getGroupIndex(workgroup) + thread.x;
  let group = findGroup(getGroupIndex(workgroup), thread.x);
  let copy = divide(group.y, fanOut);
  let start = starts[index / fanOut];
  if (start.score <= select(minScore, 0.0, copy.x < minStartCount)) { return; }
  let task = tasks[group.x];
  var projection = createProjection(task.modelIndex, createVariation(task.modelIndex, copy.y, group.y) * start.pose);
  for (var remaining = iterationCount; remaining > 0u; remaining--) {
    let equations = gatherMeshConstraints(projection, remaining, 0u, 1u);
    projection = createProjection(task.modelIndex, projection.pose * solveEquations(equations, getPivot(projection)));
  }
  let comparison = createComparison(task, projection, gatherSums(task, projection, scoredPoints, 0u, 1u));
  let logOdds = select(computeLogOdds(comparison, task.colorWeight), computeRoughLogOdds(comparison, task.colorWeight), IS_ROUGH);
  hypotheses[index] = Hypothesis(projection.pose, convertToScore(logOdds));
}
