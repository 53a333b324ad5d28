// The refinement of refine.wgsl with a workgroup for each pose, since a few poses would leave most of a GPU idle.

import package::geometry::alignment::least_squares::{Pivot, updatePose};
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;
import package::verification::hypothesis::findBestStart;
import package::verification::refine::{fanOut, gatherConstraints, getToleranceScale, iterationCount, perturbStart, resultCount, Step, writeResult};
import package::verification::templates::getColorWeight;

var<workgroup> hasStart: u32;

// The state after an ICP step. `fit` is the sum of the points' depth agreements before it.
struct Progress { step: Step, pivot: Pivot, fit: f32 }

// Every thread must call it.
fn advance(lane: u32, last: Step, templateIndex: u32, toleranceScale: f32, colorWeight: f32) -> Progress {
  let own = gatherConstraints(last, templateIndex, toleranceScale, colorWeight, lane, LANES);
  let change = sumOverLanes(lane, own.change);
  return Progress(Step(updatePose(lane, last.pose, own.pivot, own.equations), change.xyz / max(change.w, 1e-6)), own.pivot, change.w);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = getGroupIndex(group);
  let templateIndex = index / resultCount;
  let start = findBestStart(index / fanOut);
  if (thread.x == 0u) { hasStart = u32(start.score > 0.0); }
  if (workgroupUniformLoad(&hasStart) == 0u) { return; }
  var step = perturbStart(start.pose, templateIndex, index);
  for (var remaining = iterationCount; remaining > 0u; remaining--) {
    step = advance(thread.x, step, templateIndex, getToleranceScale(remaining), getColorWeight(templateIndex)).step;
  }
  if (thread.x == 0u) { writeResult(step.pose, templateIndex, index); }
}
