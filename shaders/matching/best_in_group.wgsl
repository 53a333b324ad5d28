import package::gpu::reduce::{IndexedCost, MAX_COST, NONE, selectMinimum};
import package::gpu::slice::getThreadIndex;

var<storage> distances: array<f32>;
// The columns of each group.
var<storage> offsets: array<u32>;
var<storage> columns: array<u32>;
var<storage, read_write> groupMinima: array<IndexedCost>;
var<uniform> rowCount: u32;
var<uniform> columnCount: u32;
var<uniform> groupCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread) / groupCount;
  let group = getThreadIndex(thread) % groupCount;
  if (row >= rowCount) { return; }
  var best = IndexedCost(MAX_COST, NONE);
  for (var i = offsets[group]; i < offsets[group + 1u]; i++) {
    best = selectMinimum(best, IndexedCost(distances[row * columnCount + columns[i]], columns[i]));
  }
  groupMinima[getThreadIndex(thread)] = best;
}
