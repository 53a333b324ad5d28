// Pairs seeds of the scan with points of each template. The seeds are distributed over buckets, neighbours into different
// ones. A thread takes its bucket's best seed, which approximates the overall best without a sort.

import package::gpu::slice::getGroupIndex;
import package::verification::seed::{compareDescriptors, Seed};
import package::verification::templates::{getColorWeight, templates};

// So many points of a template suffice to choose the seed.
const COARSE_POINTS = 64u;
// Each of the four matches comes from its own subset of the points, so that they are not all neighbours.
const MATCH_COUNT = 4u;

var<storage> seeds: array<Seed>;
var<uniform> seedCount: u32;
// A multiple of 32.
var<uniform> bucketCount: u32;
// The index of a seed, and of a template's point.
var<storage, read_write> matches: array<vec2u>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let templateIndex = getGroupIndex(group) / (bucketCount / 32u);
  let bucket = (32u * getGroupIndex(group) + thread.x) % bucketCount;
  let colorWeight = getColorWeight(templateIndex);
  let pointCount = templates[templateIndex].pointCount;
  var bestSeed = 0u;
  var bestCost = 1e30;
  for (var first = 0u; first < seedCount; first += bucketCount) {
    let index = first + bucket;
    if (index >= seedCount) { continue; }
    let seed = seeds[index];
    if (seed.position.z == 0.0) { continue; }
    var cost = 1e30;
    for (var i = min(COARSE_POINTS, pointCount); i > 0u; i--) {
      cost = min(cost, compareDescriptors(seed.descriptor, templates[templateIndex].points[i - 1u].descriptor, colorWeight));
    }
    // A match with a common colour, such as the table's, is more often chance.
    cost = log(cost + 0.03) + 0.4 * colorWeight * seed.colorFrequency;
    if (cost < bestCost) {
      bestCost = cost;
      bestSeed = index;
    }
  }
  let descriptor = seeds[bestSeed].descriptor;
  for (var subset = 0u; subset < MATCH_COUNT; subset++) {
    var bestPoint = 0u;
    var leastCost = 1e30;
    for (var i = subset; i < pointCount; i += MATCH_COUNT) {
      let cost = compareDescriptors(descriptor, templates[templateIndex].points[i].descriptor, colorWeight);
      bestPoint = select(bestPoint, i, cost < leastCost);
      leastCost = min(leastCost, cost);
    }
    matches[(templateIndex * bucketCount + bucket) * MATCH_COUNT + subset] = vec2u(bestSeed, bestPoint);
  }
}
