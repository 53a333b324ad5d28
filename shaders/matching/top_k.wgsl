// One workgroup for each row selects the k smallest costs, in order.

import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST, NONE, selectMinimum};
import package::gpu::slice::getGroupIndex;

var<storage> groupMinima: array<IndexedCost>;
var<storage, read_write> ranked: array<IndexedCost>;
var<uniform> groupCount: u32;
var<uniform> k: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = getGroupIndex(group);
  var previous = IndexedCost(-MAX_COST, NONE);
  for (var rank = 0u; rank < k; rank++) {
    var best = IndexedCost(MAX_COST, NONE);
    for (var i = lane; i < groupCount; i += LANES) {
      let candidate = groupMinima[row * groupCount + i];
      if (selectMinimum(previous, candidate).index != candidate.index) { best = selectMinimum(best, candidate); }
    }
    previous = findMinimumOverLanes(lane, best);
    if (lane == 0u) { ranked[row * k + rank] = previous; }
  }
}
