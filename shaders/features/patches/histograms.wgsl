// Two histograms of a whole cloud: of its point pair features, and of its Lab colours.

import package::features::lab::convertToLab;
import package::geometry::batch::{getCloud, isNormal, normals, points};
import package::gpu::integer::roundToIntegers;
import package::gpu::random::{getRandomBits, hashWord};
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

struct Axes { low: vec3f, high: vec3f, bins: vec3u, first: u32 }

const PAIR_BINS = 1260u;
const COLOR_BINS = 1440u;
// The logarithm of the distance (1 to 80 cm), the angle between the normals, and how convex the pair is.
const PAIRS = Axes(vec3f(log(0.01), 0.0, -1.0), vec3f(log(0.8), 2.4, 2.0), vec3u(14u, 9u, 10u), 0u);
const COLORS = Axes(vec3f(0.0, -60.0, -60.0), vec3f(100.0, 80.0, 90.0), vec3u(6u, 15u, 16u), PAIR_BINS);
const PAIR_COUNT = 16384u;
// Integer sums do not depend on their order.
const VOTE = 1024.0;

var<storage, read_write> pairs: array<f32>;
var<storage, read_write> colors: array<f32>;
var<workgroup> votes: array<atomic<u32>, PAIR_BINS + COLOR_BINS>;

// Distributes a vote over the eight nearest bins, and gives its sum after rounding.
fn addVote(axes: Axes, value: vec3f) -> f32 {
  let last = vec3f(axes.bins - 1u);
  let coordinates = saturate((value - axes.low) / (axes.high - axes.low)) * last;
  let below = min(floor(coordinates), last - 1.0);
  let cell = vec3u(roundToIntegers(vec4f(below, 0.0)).xyz);
  let fraction = coordinates - below;
  let weights = VOTE * vec4f(1.0 - fraction.y, 1.0 - fraction.y, fraction.y, fraction.y) * vec2f(1.0 - fraction.z, fraction.z).xyxy;
  var total = 0;
  for (var step = 0u; step < 2u; step++) {
    let parts = roundToIntegers(weights * select(1.0 - fraction.x, fraction.x, step == 1u));
    let bin = axes.first + ((cell.x + step) * axes.bins.y + cell.y) * axes.bins.z + cell.z;
    atomicAdd(&votes[bin], u32(parts.x));
    atomicAdd(&votes[bin + 1u], u32(parts.y));
    atomicAdd(&votes[bin + axes.bins.z], u32(parts.z));
    atomicAdd(&votes[bin + axes.bins.z + 1u], u32(parts.w));
    total += dot(parts, vec4i(1));
  }
  return f32(total);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = getGroupIndex(group);
  let cloud = getCloud(index);
  if (cloud.count == 0u) { return; }
  var totals = vec4f();
  for (var pair = lane; pair < PAIR_COUNT; pair += LANES) {
    let bits = getRandomBits(0u, pair);
    let a = cloud.start + bits % cloud.count;
    let b = cloud.start + hashWord(bits) % cloud.count;
    if (a == b || !isNormal(normals[a]) || !isNormal(normals[b])) { continue; }
    let offset = points[b].position - points[a].position;
    let separation = max(length(offset), 1e-4);
    let angle = acos(clamp(dot(normals[a], normals[b]), -1.0, 1.0));
    totals.x += addVote(PAIRS, vec3f(log(separation), angle, dot(normals[b] - normals[a], offset) / separation));
  }
  for (var i = cloud.start + lane; i < cloud.start + cloud.count; i += LANES) {
    if (isNormal(normals[i])) { totals.y += addVote(COLORS, convertToLab(points[i].color)); }
  }

  totals = max(sumOverLanes(lane, totals), vec4f(1.0));
  for (var bin = lane; bin < PAIR_BINS; bin += LANES) { pairs[index * PAIR_BINS + bin] = f32(atomicLoad(&votes[bin])) / totals.x; }
  for (var bin = lane; bin < COLOR_BINS; bin += LANES) {
    colors[index * COLOR_BINS + bin] = f32(atomicLoad(&votes[PAIR_BINS + bin])) / totals.y;
  }
}
