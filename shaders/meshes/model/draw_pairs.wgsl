// Each thread pairs one keypoint with four random points that are visible together with it.

import package::gpu::random::getRandomBits;
import package::meshes::model::batch::{enterModel, modelIndex};
import package::meshes::model::depth_maps::{createDepthKey, getCellSide, getMapIndex};
import package::meshes::model::{createNormalAxes, findView, getViewDirection, KEYPOINT_COUNT, models, PAIR_VECTORS, unpackPoint};
import package::meshes::pair_feature::{computePairFeature, getPairReach, isWithinReach, packPair};

const MAX_DRAWS = 64u;
// Pairs within one plane match every flat surface, so only this share of them is kept.
const COPLANAR_SHARE = 0.3;

var<storage> depthMaps: array<u32>;

fn drawPair(keypointIndex: u32, seed: u32) -> u32 {
  let radius = models[modelIndex].radius;
  let keypoint = unpackPoint(models[modelIndex].keypoints[keypointIndex], radius);
  let axes = createNormalAxes(normalize(keypoint.normal));
  for (var draw = 0u; draw < MAX_DRAWS; draw++) {
    let random = unpack4x8snorm(getRandomBits(seed, 2u * draw));
    let view = findView(keypoint.normal + 0.8 * random.xyz);
    let position = keypoint.position * createNormalAxes(getViewDirection(view));
    let isHidden = depthMaps[getMapIndex(view, position)] > createDepthKey(position.z + min(3.0 * getCellSide(), radius), 0u);
    let pointIndex = getRandomBits(seed, 2u * draw + 1u) % models[modelIndex].views[view].pointCount;
    let other = unpackPoint(models[modelIndex].views[view].points[pointIndex], radius);
    let offset = (other.position - keypoint.position) * axes / getPairReach(modelIndex);
    let isCoplanar = abs(offset.z) < 0.13 * length(offset) && dot(other.normal, keypoint.normal) > 0.92;
    let feature = computePairFeature(offset, other.normal * axes);
    if (!isHidden && isWithinReach(feature) && (!isCoplanar || abs(random.w) < COPLANAR_SHARE)) { return packPair(feature); }
  }
  return 0u;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = enterModel(group, thread);
  let keypoint = index / PAIR_VECTORS;
  if (keypoint >= KEYPOINT_COUNT) { return; }
  var pairs = vec4u();
  for (var i = 0u; i < 4u; i++) { pairs = vec4u(pairs.yzw, drawPair(keypoint, 4u * index + i)); }
  models[modelIndex].pairs[keypoint][index % PAIR_VECTORS] = pairs;
}
