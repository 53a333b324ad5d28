// One workgroup for each cloud flags the points that are not outliers, by their distance from the median position.

import package::geometry::batch::{getCloud, getSquaredLength, points};
import package::gpu::quantile::{encodeKey, findQuantile, keys};
import package::gpu::reduce::{LANES, NONE};
import package::gpu::sampling::getSampleIndex;
import package::gpu::slice::getGroupIndex;

const MEDIAN_SAMPLES = 512u;
// Each distant outlier is a voxel of its own, so a few dozen would shift the third quartile of a small object.
const MAX_MEDIAN_RATIO = 10.0;
const MAX_QUARTILE_RATIO = 2.5;

var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let cloud = getCloud(getGroupIndex(group));
  let end = cloud.start + cloud.count;
  let sampleCount = min(cloud.count, MEDIAN_SAMPLES);
  var centre = vec3f();
  for (var axis = 0u; axis < 3u; axis++) {
    for (var i = lane; i < sampleCount; i += LANES) {
      keys[cloud.start + i] = encodeKey(points[cloud.start + getSampleIndex(i, sampleCount, cloud.count)].position[axis]);
    }
    centre[axis] = findQuantile(lane, cloud.start, sampleCount, 0.5);
  }

  for (var i = cloud.start + lane; i < end; i += LANES) { keys[i] = encodeKey(getSquaredLength(points[i].position - centre)); }
  let outerLimit = encodeKey(MAX_MEDIAN_RATIO * MAX_MEDIAN_RATIO * findQuantile(lane, cloud.start, cloud.count, 0.5));
  for (var i = cloud.start + lane; i < end; i += LANES) { keys[i] = select(NONE, keys[i], keys[i] <= outerLimit); }
  let limit = encodeKey(MAX_QUARTILE_RATIO * MAX_QUARTILE_RATIO * findQuantile(lane, cloud.start, cloud.count, 0.75));
  for (var i = cloud.start + lane; i < end; i += LANES) { flags[i] = u32(keys[i] <= limit); }
}
