// One thread for each cloud samples its points evenly, and keeps the samples that have a normal.

import package::geometry::batch::{getCloud, isNormal, normals, points};
import package::gpu::sampling::getSampleIndex;
import package::gpu::slice::getThreadIndex;

// The rows that each cloud has in a buffer of keypoints or patches.
const MAX_PATCHES = 512u;

struct Keypoint {
  position: vec3f,
  // Into the cloud before its outliers were removed.
  sourceIndex: u32,
}

var<storage> sourceIndices: array<u32>;
var<storage, read_write> keypoints: array<Keypoint>;
var<storage, read_write> keypointIndices: array<u32>;
var<storage, read_write> patchCounts: array<u32>;
var<uniform> cloudCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= cloudCount) { return; }
  let cloud = getCloud(index);
  let sampleCount = min(cloud.count, MAX_PATCHES);
  var count = 0u;
  for (var sample = 0u; sample < sampleCount; sample++) {
    let point = cloud.start + getSampleIndex(sample, sampleCount, cloud.count);
    if (!isNormal(normals[point])) { continue; }
    keypoints[index * MAX_PATCHES + count] = Keypoint(points[point].position, sourceIndices[point] - cloud.start);
    keypointIndices[index * MAX_PATCHES + count] = point;
    count++;
  }
  patchCounts[index] = count;
}
