// One round of k-means++ on a block of rows. Each row gets an exponentially distributed time, whose rate is its squared
// distance to the nearest centre so far. So it has the smallest time with a probability proportional to that.

import package::gpu::random::{convertToUnitFloat, getRandomBits};
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST, NONE, selectMinimum};
import package::gpu::slice::getGroupIndex;

const ROWS_PER_GROUP = 256u;

var<storage> rows: array<vec4f>;
var<storage> centres: array<vec4f>;
var<storage, read_write> squaredDistances: array<f32>;
var<storage, read_write> candidates: array<IndexedCost>;
var<uniform> rowCount: u32;
var<uniform> firstRow: u32;
var<uniform> firstCandidate: u32;
var<uniform> quads: u32;
// The centre that is being sampled.
var<uniform> word: u32;
var<uniform> seed: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let begin = getGroupIndex(group) * ROWS_PER_GROUP;
  var best = IndexedCost(MAX_COST, NONE);
  for (var row = begin + lane; row < min(rowCount, begin + ROWS_PER_GROUP); row += LANES) {
    var rate = 1.0;
    if (word > 0u) {
      rate = 0.0;
      for (var quad = 0u; quad < quads; quad++) {
        let d = rows[row * quads + quad] - centres[(word - 1u) * quads + quad];
        rate += dot(d, d);
      }
      if (word > 1u) { rate = min(rate, squaredDistances[row]); }
      squaredDistances[row] = rate;
    }
    let time = -log(convertToUnitFloat(getRandomBits(getRandomBits(seed, word), firstRow + row))) / max(rate, 1e-30);
    best = selectMinimum(best, IndexedCost(time, firstRow + row));
  }
  best = findMinimumOverLanes(lane, best);
  if (lane == 0u) { candidates[firstCandidate + getGroupIndex(group)] = best; }
}
