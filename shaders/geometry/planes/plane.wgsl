// Planes are found one after another among samples of one cloud. Each claims its samples, which later planes skip.

import package::geometry::batch::{getSquaredLength, tiles};

const PLANE_COUNT = 6u;
const MAX_SAMPLES = 2048u;
// In metres, near the sensor.
const MIN_TOLERANCE = 0.008;
// A table's rim lies just behind its top. In tolerances.
const RIM_DEPTH = 4.0;

struct Plane {
  // It faces the viewpoint.
  normal: vec3f,
  // Estimated from the samples.
  pointCount: f32,
  centre: vec3f,
  // 1 for a table, floor or wall.
  isSupport: f32,
}

struct Sample { position: vec3f, tolerance: f32, normal: vec3f, isClaimed: u32 }

var<storage, read_write> samples: array<Sample>;
var<storage, read_write> planes: array<Plane>;

fn countSamples() -> u32 {
  return min(tiles[0].count, MAX_SAMPLES);
}

// A Kinect's noise grows with the square of the range. The factor follows it from 1.4 m on, up to 5.
fn computeNoiseFactor(position: vec3f) -> f32 {
  return clamp(0.5 * getSquaredLength(position - tiles[0].viewpoint), 1.0, 5.0);
}

fn isInlier(sample: Sample, plane: Plane) -> bool {
  let isNear = abs(dot(sample.position - plane.centre, plane.normal)) < sample.tolerance;
  return isNear & (abs(dot(sample.normal, plane.normal)) > 0.8) & (sample.isClaimed == 0u);
}

// 1 in front of the plane, 0 on it or on its rim, −1 behind it.
fn getSide(plane: Plane, position: vec3f) -> i32 {
  let height = dot(plane.normal, position - plane.centre) / (MIN_TOLERANCE * computeNoiseFactor(position));
  return i32(height > 1.0) - i32(height < -RIM_DEPTH);
}
