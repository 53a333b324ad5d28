// For each trial and sample of its query, the nearest point of the transformed view within the grid's radius, or NONE.

import package::geometry::alignment::pose::inverseTransformPoint;
import package::geometry::alignment::trial::{countTrialSamples, getSamplePoint, sampleCount, Trial};
import package::geometry::batch::{points, TILE, tiles};
import package::geometry::nearest_point::findNearestPoint;
import package::gpu::slice::{getGroupIndex, getThreadIndex};

var<storage> trials: array<Trial>;
var<storage, read_write> nearest: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) thread: vec3u) {
  let index = getGroupIndex(group) / (sampleCount / 64u);
  let trial = trials[index];
  let sample = getThreadIndex(thread) - index * sampleCount;
  if (sample >= countTrialSamples(trial)) { return; }
  let position = inverseTransformPoint(trial.pose, points[getSamplePoint(trial, sample)].position);
  nearest[getThreadIndex(thread)] = findNearestPoint(tiles[trial.viewStart / TILE], position);
}
