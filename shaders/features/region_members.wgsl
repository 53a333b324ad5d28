// Samples each keypoint's region: the first `capacity` points within the radius, in an order that is spread evenly over
// the cloud. The order follows from the points' indices alone, so it does not depend on the cloud's pose.

import package::features::region::{capacity, getListWordIndex, radius};
import package::geometry::batch::{getSquaredLength, points, TILE, tiles};
import package::gpu::integer::divide;
import package::gpu::slice::getGroupIndex;

// Up to 32 keypoints of one cloud, which is visited from point `first` on in steps that reach every point once.
struct Group { firstRow: u32, endRow: u32, first: u32, stride: u32 }

var<storage> groups: array<Group>;
var<storage> keypoints: array<u32>;
var<storage, read_write> members: array<u32>;

// Appends a bit to `near`.
fn appendNearBit(near: u32, centre: vec3f, index: u32) -> u32 {
  let d2 = getSquaredLength(points[index].position - centre);
  return near + near + u32((d2 < radius * radius) & (d2 > 0.0));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let group = groups[getGroupIndex(workgroup)];
  let cloud = tiles[keypoints[group.firstRow] / TILE];
  let row = group.firstRow + thread.x;
  if (row >= group.endRow) { return; }
  let centre = points[keypoints[row]].position;

  var count = 0u;
  var next = (group.first + vec4u(0u, 1u, 2u, 3u) * group.stride) % cloud.count;
  let quadStride = 4u * group.stride % cloud.count;
  // Few of 32 points are near, so they are all tested before any is stored.
  for (var left = (cloud.count + 31u) / 32u; left > 0u; left--) {
    let first = next.x;
    var near = 0u;
    for (var quad = 0u; quad < 8u; quad++) {
      let indices = cloud.start + next;
      near = appendNearBit(appendNearBit(appendNearBit(appendNearBit(near, centre, indices.x), centre, indices.y), centre, indices.z), centre, indices.w);
      next += quadStride;
      next -= select(vec4u(), vec4u(cloud.count), next >= vec4u(cloud.count));
    }
    // The last iteration wraps around to points that the first has visited.
    near &= 0xffffffffu << select(0u, (0u - cloud.count) % 32u, left == 1u);
    for (var found = min(countOneBits(near), capacity - count); found > 0u; found--) {
      let steps = countLeadingZeros(near);
      near &= 0x7fffffffu >> steps;
      count++;
      members[getListWordIndex(row, count)] = cloud.start + divide(first + steps * group.stride, cloud.count).y;
    }
    if (count == capacity) { break; }
  }
  members[getListWordIndex(row, 0u)] = count;
}
