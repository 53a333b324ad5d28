// The local reference frame of each keypoint. It stays zero with fewer than five neighbours.

import package::geometry::batch::{Cloud, points, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, isWithinRadius, iterateAroundPoint, radius};
import package::geometry::symmetric::computePrincipalAxes;
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

var<storage> keypoints: array<u32>;
var<storage, read_write> frames: array<mat3x3f>;

struct Support { cloud: Cloud, centre: vec3f, lane: u32 }

// Of the neighbours with a squared distance under `limit`: how many there are (x), and how many lie on the
// positive side of `a` (y) and of `b` (z), the dividing plane included if `inclusive`.
fn countSides(support: Support, limit: f32, a: vec3f, b: vec3f, inclusive: bool) -> vec3f {
  var counts = vec3f();
  var spans = iterateAroundPoint(support.cloud, support.centre);
  while (advanceSpan(support.cloud, &spans)) {
    for (var i = spans.begin + support.lane; i < spans.end; i += LANES) {
      let d = entries[i].position - support.centre;
      let sides = vec2f(dot(d, a), dot(d, b));
      let positive = (sides > vec2f()) | ((sides == vec2f()) & vec2(inclusive));
      counts += select(vec3f(), vec3f(1.0, vec2f(positive)), dot(d, d) < limit && dot(d, d) > 0.0);
    }
  }
  return sumOverLanes(support.lane, vec4f(counts, 0.0)).xyz;
}

// `countSides` of the `rank` nearest neighbours, found by bisecting their distance.
fn countNearest(support: Support, rank: f32, a: vec3f, b: vec3f) -> vec3f {
  var bounds = vec2f(0.0, radius * radius);
  for (var iteration = 0; iteration < 24; iteration++) {
    let middle = 0.5 * (bounds.x + bounds.y);
    let counts = countSides(support, middle, a, b, false);
    if (counts.x == rank) { return counts; }
    bounds = select(vec2f(bounds.x, middle), vec2f(middle, bounds.y), counts.x < rank);
  }
  return countSides(support, bounds.y, a, b, false);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let keypoint = keypoints[getGroupIndex(group)];
  let support = Support(tiles[keypoint / TILE], points[keypoint].position, lane);

  var squares = vec3f();
  var products = vec3f();
  var count = 0.0;
  var spans = iterateAroundPoint(support.cloud, support.centre);
  while (advanceSpan(support.cloud, &spans)) {
    for (var i = spans.begin + lane; i < spans.end; i += LANES) {
      let d = entries[i].position - support.centre;
      if (isWithinRadius(d) && dot(d, d) > 0.0) {
        squares += (radius - length(d)) * d * d;
        products += (radius - length(d)) * d * d.yzx;
        count += 1.0;
      }
    }
  }
  let diagonal = sumOverLanes(lane, vec4f(squares, count));
  let total = diagonal.w;
  if (total < 5.0) { return; }
  let axes = computePrincipalAxes(diagonal.xyz, sumOverLanes(lane, vec4f(products, 0.0)).xyz);

  // Each axis points to where most neighbours are. The five at the median distance break a tie.
  var majority = 2.0 * countSides(support, radius * radius, axes.major, axes.minor, true).yz - total;
  if (any(majority == vec2f())) {
    let medianCounts = countNearest(support, 0.5 * total + 3.0, axes.major, axes.minor) -
      countNearest(support, 0.5 * total - 2.0, axes.major, axes.minor);
    majority = select(majority, 2.0 * medianCounts.yz - medianCounts.x, majority == vec2f());
  }
  let x = select(-axes.major, axes.major, majority.x > 0.0);
  let z = select(-axes.minor, axes.minor, majority.y > 0.0);
  if (lane == 0u) { frames[getGroupIndex(group)] = mat3x3f(x, cross(z, x), z); }
}
