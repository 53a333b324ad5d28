// Keeps the best hypotheses of each group, in the order of `ranked`, with their scores from `starts`.

import package::gpu::slice::getGroupIndex;
import package::meshes::group::{findGroup, groups, groupSize, isBetter};
import package::verification::hypothesis::{Hypothesis, starts};

var<storage> ranked: array<Hypothesis>;
var<uniform> keptCount: u32;
var<storage, read_write> hypotheses: array<Hypothesis>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let group = findGroup(getGroupIndex(workgroup), thread.x);
  let first = group.x * groupSize;
  let score = ranked[first + group.y].score;
  if (score <= 0.0) { return; }
  var rank = 0u;
  for (var i = u32(groups[group.x].y); i > 0u; i--) { rank += u32(isBetter(ranked[first + i - 1u].score, i - 1u, score, group.y)); }
  if (rank < keptCount) { hypotheses[group.x * keptCount + rank] = starts[first + group.y]; }
}
