// Lowers the score of each hypothesis by the number of better ones near it, in its group.

import package::gpu::slice::getGroupIndex;
import package::meshes::group::{findGroup, groups, groupSize, isBetter};
import package::verification::hypothesis::{Hypothesis, starts};

// In diameters.
var<uniform> maxDistance: f32;
// In radians.
var<uniform> maxAngle: f32;
// The factor for each better hypothesis.
var<uniform> penalty: f32;
var<storage, read_write> hypotheses: array<Hypothesis>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let group = findGroup(getGroupIndex(workgroup), thread.x);
  let first = group.x * groupSize;
  let own = starts[first + group.y];
  if (own.score <= 0.0) { return; }
  let distance = maxDistance * groups[group.x].x;
  let minTrace = 1.0 + 2.0 * cos(maxAngle);
  var score = own.score;
  for (var remaining = u32(groups[group.x].y); remaining > 0u; remaining--) {
    let i = remaining - 1u;
    if (starts[first + i].score <= 0.0) { continue; }
    let other = starts[first + i];
    let shift = vec3f(other.pose[0].w - own.pose[0].w, other.pose[1].w - own.pose[1].w, other.pose[2].w - own.pose[2].w);
    let trace = dot(other.pose[0].xyz, own.pose[0].xyz) + dot(other.pose[1].xyz, own.pose[1].xyz) + dot(other.pose[2].xyz, own.pose[2].xyz);
    let isNear = dot(shift, shift) < distance * distance && trace > minTrace - 1e-3;
    score *= select(1.0, penalty, isNear && isBetter(other.score, i, own.score, group.y));
  }
  hypotheses[first + group.y] = Hypothesis(own.pose, score);
}
