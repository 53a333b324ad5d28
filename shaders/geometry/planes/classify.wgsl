// Marks the supports: every large plane, and the first plane if objects stand on it and it extends beyond them.

import package::geometry::planes::plane::{countSamples, getSide, Plane, PLANE_COUNT, planes, samples};
import package::gpu::quantile::{encodeKey, findQuantile, keys};
import package::gpu::reduce::{LANES, NONE, sumOverLanes};

// In square metres. The first is larger than the face of any household object.
const LARGE_AREA = 0.12;
const MIN_AREA = 0.01;

var<uniform> areaPerPoint: f32;

// The radius, along the plane, that holds 90% of the samples on `side`.
fn measureRadius(lane: u32, plane: Plane, side: i32) -> f32 {
  for (var i = lane; i < countSamples(); i += LANES) {
    let position = samples[i].position;
    keys[i] = select(NONE, encodeKey(length(cross(position - plane.centre, plane.normal))), getSide(plane, position) == side);
  }
  return findQuantile(lane, 0u, countSamples(), 0.9);
}

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
  let first = planes[0];
  var counts = vec4f();
  for (var i = lane; i < countSamples(); i += LANES) {
    let side = getSide(first, samples[i].position);
    counts += vec4f(f32(side > 0), f32(side < 0), 0.0, 0.0);
  }
  counts = sumOverLanes(lane, counts);
  let radii = vec2f(measureRadius(lane, first, 0), measureRadius(lane, first, 1));
  let carriesObjects = counts.x > 2.0 * counts.y && radii.x > 1.2 * radii.y;
  storageBarrier();
  if (lane >= PLANE_COUNT) { return; }
  let minArea = select(LARGE_AREA, MIN_AREA, lane == 0u && carriesObjects);
  planes[lane].isSupport = f32(planes[lane].pointCount * areaPerPoint > minArea);
}
