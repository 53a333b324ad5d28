// Moves each keypoint to where its neighbours' tangent planes meet, then to the nearest cloud point.

import package::geometry::batch::{Cloud, getSquaredLength, normals, points, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, isWithinRadius, iterateAroundPoint, radius};
import package::geometry::symmetric::{computeAdjugate, createSymmetric};
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, MAX_COST, NONE, selectMinimum, sumOverLanes};
import package::gpu::slice::getGroupIndex;

var<storage> corners: array<u32>;
var<storage, read_write> refined: array<u32>;

fn computeOneNorm(m: mat3x3f) -> f32 {
  let ones = vec3f(1.0);
  return max(dot(abs(m[0]), ones), max(dot(abs(m[1]), ones), dot(abs(m[2]), ones)));
}

// Zero where the planes do not determine a point.
fn computeCornerStep(cloud: Cloud, centre: vec3f, lane: u32) -> vec3f {
  var squares = vec3f();
  var products = vec3f();
  var rightSide = vec3f();
  var spans = iterateAroundPoint(cloud, centre);
  while (advanceSpan(cloud, &spans)) {
    for (var i = spans.begin + lane; i < spans.end; i += LANES) {
      let offset = entries[i].position - centre;
      if (isWithinRadius(offset)) {
        let n = normals[entries[i].index];
        squares += n * n;
        products += n * n.yzx;
        rightSide += n * dot(n, offset);
      }
    }
  }
  let first = sumOverLanes(lane, vec4f(squares, rightSide.x));
  let second = sumOverLanes(lane, vec4f(products, rightSide.y));
  let b = vec3f(first.w, second.w, sumOverLanes(lane, vec4f(rightSide.z)).x);
  let a = createSymmetric(first.xyz, second.xyz);
  let cofactors = computeAdjugate(a);
  let det = dot(a[0], cofactors[0]);
  // The second test catches a matrix of rank one, whose cofactors are all rounding error.
  let isWellConditioned = det > 1e-4 * computeOneNorm(a) * computeOneNorm(cofactors) && computeOneNorm(cofactors) > 1e-6 * computeOneNorm(a) * computeOneNorm(a);
  return select(vec3f(), cofactors * b / select(1.0, det, isWellConditioned), isWellConditioned);
}

fn findNearestEntry(begin: u32, end: u32, centre: vec3f, initial: IndexedCost) -> IndexedCost {
  var nearest = initial;
  for (var i = begin; i < end; i += LANES) {
    nearest = selectMinimum(nearest, IndexedCost(getSquaredLength(entries[i].position - centre), entries[i].index));
  }
  return nearest;
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let corner = corners[getGroupIndex(group)];
  let cloud = tiles[corner / TILE];
  var centre = points[corner].position;
  for (var iteration = 0; iteration < 10; iteration++) {
    let shift = computeCornerStep(cloud, centre, lane);
    centre += shift;
    if (getSquaredLength(shift) <= 1e-6) { break; }
  }

  var nearest = IndexedCost(MAX_COST, NONE);
  var spans = iterateAroundPoint(cloud, centre);
  while (advanceSpan(cloud, &spans)) {
    nearest = findNearestEntry(spans.begin + lane, spans.end, centre, nearest);
  }
  nearest = findMinimumOverLanes(lane, nearest);
  if (nearest.cost >= radius * radius) {
    nearest = findMinimumOverLanes(lane, findNearestEntry(cloud.start + lane, cloud.start + cloud.count, centre, nearest));
  }
  if (lane == 0u) { refined[getGroupIndex(group)] = nearest.index; }
}
