// Landmarks are stored in slots, each with room for those of one frame.

import package::features::surf::keypoint::Keypoint;

const MAX_LANDMARKS = 2000u;
const LANDMARK_LENGTH = 72u;

// `position.z` is 0 without depth.
struct LandmarkPoint { position: vec3f, pixel: u32 }
struct Target { slot: f32, focalLength: f32 }

// One for each frame.
var<storage> targets: array<Target>;

fn getPixel(keypoint: Keypoint) -> vec2f {
  return floor(keypoint.centre + 0.5);
}
