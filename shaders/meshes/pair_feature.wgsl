// Point pair features (Drost et al., 2010): where a second oriented point lies, as a reference point sees it.

import package::gpu::angle::{getPolarAngle, PI};
import package::gpu::integer::roundToIndex;
import package::meshes::model::models;

const DISTANCE_BINS = 10u;
// 15° each. The middle one holds the tangent plane.
const ELEVATION_BINS = 13u;
// Each of the second normal's components is negative, small or positive.
const NORMAL_BINS = 27u;
const FEATURE_COUNT = DISTANCE_BINS * ELEVATION_BINS * NORMAL_BINS;
// As many as a word has bits.
const TURN_BINS = 32.0;

// In bins, which are centred on integers.
struct PairFeature {
  distance: f32,
  elevation: f32,
  // Outwards, around the reference's normal, and along it.
  normal: vec3f,
  // About the reference's normal.
  turn: f32,
}

// Longer pairs are rarely visible whole. A thin mesh has few of them.
fn getPairReach(modelIndex: u32) -> f32 {
  return min(0.6 * models[modelIndex].diameter, 0.7 * sqrt(models[modelIndex].area));
}

// Both vectors are in the reference's axes, and `offset` is in units of the reach.
fn computePairFeature(offset: vec3f, normal: vec3f) -> PairFeature {
  let radial = length(offset.xy) + 1e-9;
  let outward = offset.xy / radial;
  return PairFeature(
    length(offset) * f32(DISTANCE_BINS + 1u) - 1.5,
    getPolarAngle(radial, offset.z) * f32(ELEVATION_BINS - 1u) / PI + f32(ELEVATION_BINS / 2u),
    1.3 * vec3f(dot(outward, normal.xy), outward.x * normal.y - outward.y * normal.x, normal.z) + 1.0,
    getPolarAngle(offset.x, offset.y) * TURN_BINS / (2.0 * PI) + TURN_BINS,
  );
}

fn isWithinReach(feature: PairFeature) -> bool {
  return feature.distance > -0.49 && feature.distance < f32(DISTANCE_BINS) - 0.51;
}

fn getFeatureIndex(distance: f32, elevation: f32, normal: vec3f) -> u32 {
  let position = round(distance) * f32(ELEVATION_BINS) + clamp(round(elevation), 0.0, f32(ELEVATION_BINS - 1u));
  return roundToIndex(position * f32(NORMAL_BINS) + dot(clamp(round(normal), vec3f(), vec3f(2.0)), vec3f(9.0, 3.0, 1.0)));
}

// The feature's index plus 1, above five bits of turn. Zero is no pair.
fn packPair(feature: PairFeature) -> u32 {
  return ((getFeatureIndex(feature.distance, feature.elevation, feature.normal) + 1u) << 5u) | (roundToIndex(feature.turn) & 31u);
}
