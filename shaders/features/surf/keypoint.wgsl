struct Keypoint {
  centre: vec2f,
  size: f32,
  response: f32,
  laplacian: f32,
  octave: f32,
  frame: f32,
}

var<storage> keypoints: array<Keypoint>;
var<uniform> keypointCount: u32;
var<uniform> threshold: f32;

// False for padding, whose response is 0.
fn isSelected(index: u32) -> bool {
  return index < keypointCount && keypoints[index].response > threshold;
}

fn getScale(keypoint: Keypoint) -> f32 {
  return keypoint.size * 1.2 / 9.0;
}

// A response that may be a maximum, as one word: its cell's index in the octave's grids, its octave and its layer.
fn encodeCandidate(index: u32, octave: u32, layer: u32) -> u32 {
  return 16u * index + 4u * octave + layer;
}

fn decodeCandidate(word: u32) -> vec3u {
  return vec3u(word / 16u, word / 4u % 4u, word % 4u);
}
