// Makes the candidate with the smallest time a centre, if it lies in this block of rows.

import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST, NONE, selectMinimum};
import package::gpu::slice::getGroupIndex;

var<storage> candidates: array<IndexedCost>;
var<storage> rows: array<vec4f>;
var<storage, read_write> centres: array<vec4f>;
var<uniform> candidateCount: u32;
var<uniform> rowCount: u32;
var<uniform> firstRow: u32;
var<uniform> quads: u32;
var<uniform> word: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  var best = IndexedCost(MAX_COST, NONE);
  for (var i = lane; i < candidateCount; i += LANES) { best = selectMinimum(best, candidates[i]); }
  let row = findMinimumOverLanes(lane, best).index - firstRow;
  let quad = getGroupIndex(group) * LANES + lane;
  if (row < rowCount && quad < quads) { centres[word * quads + quad] = rows[row * quads + quad]; }
}
