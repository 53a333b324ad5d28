// Hypotheses come in groups of equal size, which compete among themselves. Empty ones score zero.

import package::gpu::integer::divide;

var<uniform> groupSize: u32;
// For each group: its mesh's diameter, and how many of its hypotheses may be in use.
var<storage> groups: array<vec2f>;

// The group of a workgroup of 32 threads, and a thread's index in it. `groupSize` is a multiple of 32.
fn findGroup(workgroup: u32, lane: u32) -> vec2u {
  let parts = divide(workgroup, groupSize / 32u);
  return vec2u(parts.x, 32u * parts.y + lane);
}

// Ties go to the lower index.
fn isBetter(score: f32, index: u32, otherScore: f32, otherIndex: u32) -> bool {
  return score > otherScore || (score == otherScore && index < otherIndex);
}
