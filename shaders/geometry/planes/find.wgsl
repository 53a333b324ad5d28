// One workgroup finds the planes by RANSAC, one after another. Each hypothesis is the tangent plane of one sample.

import package::geometry::batch::tiles;
import package::geometry::planes::plane::{countSamples, isInlier, Plane, PLANE_COUNT, planes, samples};
import package::geometry::symmetric::{addMoment, computePrincipalAxes, Moments};
import package::gpu::random::getRandomBits;
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, selectMinimum, sumOverLanes};

fn getTangentPlane(sample: u32) -> Plane {
  return Plane(samples[sample].normal, 0.0, samples[sample].position, 0.0);
}

// A random sample, which is unclaimed unless most are claimed.
fn drawSeed(rank: u32, hypothesis: u32) -> u32 {
  let count = max(countSamples(), 1u);
  var seed = getRandomBits(rank, hypothesis) % count;
  for (var attempt = 0; attempt < 32 && samples[seed].isClaimed != 0u; attempt++) {
    seed = getRandomBits(rank, seed + hypothesis) % count;
  }
  return seed;
}

// The sample whose plane has the most inliers, of two for each thread. Every thread must call it.
fn findBestSeed(lane: u32, rank: u32) -> u32 {
  let seeds = vec2u(drawSeed(rank, lane), drawSeed(rank, lane + LANES));
  let first = getTangentPlane(seeds.x);
  let second = getTangentPlane(seeds.y);
  var inlierCounts = vec2f();
  for (var i = countSamples(); i > 0u; i--) {
    let sample = samples[i - 1u];
    inlierCounts += vec2f(vec2(isInlier(sample, first), isInlier(sample, second)));
  }
  let best = selectMinimum(IndexedCost(-inlierCounts.x, seeds.x), IndexedCost(-inlierCounts.y, seeds.y));
  return findMinimumOverLanes(lane, best).index;
}

// Refits the plane of `seed` to its inliers. Every thread must call it.
fn fitPlane(lane: u32, seed: u32) -> Plane {
  let count = countSamples();
  var plane = getTangentPlane(seed);
  for (var iteration = 0; iteration < 5; iteration++) {
    // Declared without a value, it would keep the last iteration's sums on lavapipe.
    var m = Moments();
    for (var i = lane; i < count; i += LANES) { addMoment(&m, samples[i].position - plane.centre, isInlier(samples[i], plane)); }
    let total = sumOverLanes(lane, vec4f(m.total, m.count));
    let squares = sumOverLanes(lane, vec4f(m.squares, 0.0)).xyz;
    let products = sumOverLanes(lane, vec4f(m.products, 0.0)).xyz;
    if (total.w >= 3.0) {
      let mean = total.xyz / total.w;
      let normal = computePrincipalAxes(squares - total.xyz * mean, products - total.xyz * mean.yzx).minor;
      let centre = plane.centre + mean;
      let pointCount = total.w * f32(tiles[0].count) / f32(count);
      plane = Plane(select(normal, -normal, dot(normal, tiles[0].viewpoint - centre) < 0.0), pointCount, centre, 0.0);
    }
  }
  return plane;
}

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
  for (var rank = 0u; rank < PLANE_COUNT; rank++) {
    let plane = fitPlane(lane, findBestSeed(lane, rank));
    // Every thread has read the samples before any claims one, and the next plane sees all claims.
    storageBarrier();
    for (var i = lane; i < countSamples(); i += LANES) { samples[i].isClaimed |= u32(isInlier(samples[i], plane)); }
    storageBarrier();
    if (lane == 0u) { planes[rank] = plane; }
  }
}
