// What one descriptor of set A adds to the pyramid match with a set B.
//
// Cells nest, so two descriptors share one from the level at which their cell numbers stop differing. A cell
// matches min(|A in it|, |B in it|) pairs; the earliest descriptors of A in it count as the matched ones.

import package::gpu::slice::getThreadIndex;

// For each row of A and each row of B, the bits in which their finest cell numbers differ.
var<storage> differences: array<u32>;
var<storage> rowSetStarts: array<u32>;
var<storage> bOffsets: array<u32>;
// The weight of each level, then a zero.
var<storage> weights: array<f32>;
var<storage, read_write> similarities: array<f32>;
var<uniform> aCount: u32;
var<uniform> bCount: u32;
var<uniform> bSetCount: u32;
var<uniform> bitsPerLevel: f32;
var<uniform> levels: u32;

fn getSharedLevel(row: u32, column: u32) -> u32 {
  let bits = 32u - countLeadingZeros(differences[row * bCount + column]);
  return min(u32(ceil((f32(bits) - 0.5) / bitsPerLevel)), levels - 1u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread) / bSetCount;
  let bSet = getThreadIndex(thread) % bSetCount;
  if (row >= aCount) { return; }
  let begin = bOffsets[bSet];
  let end = bOffsets[bSet + 1u];

  var level = levels;
  var nearest = begin;
  for (var column = begin; column < end; column++) {
    let other = getSharedLevel(row, column);
    nearest = select(nearest, column, other < level);
    level = min(level, other);
  }

  // From here up the row's cell is that of `nearest`, so that column tells which rows of A are in it.
  var similarity = 0.0;
  while (level < levels) {
    var unmatchedCount = 0;
    var nextChange = levels;
    for (var column = begin; column < end; column++) {
      let other = getSharedLevel(row, column);
      unmatchedCount += i32(other <= level);
      nextChange = min(nextChange, select(other, levels, other <= level));
    }
    for (var earlier = rowSetStarts[row]; earlier < row; earlier++) {
      let other = getSharedLevel(earlier, nearest);
      unmatchedCount -= i32(other <= level);
      nextChange = min(nextChange, select(other, levels, other <= level));
    }
    similarity += select(0.0, weights[level] - weights[nextChange], unmatchedCount > 0);
    level = nextChange;
  }
  similarities[getThreadIndex(thread)] = similarity;
}
