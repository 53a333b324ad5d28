// Counts the pixels of BOP's visible surface discrepancy in a window of the image, by their distance between two poses.

import package::gpu::slice::getThreadIndex;

const TOLERANCE_COUNT = 10u;
// Bin k counts the pixels that exceed k tolerances. The last also counts those that are visible in only one pose.
const BIN_COUNT = 11u;

struct Window {
  // In the window's own pixels.
  centre: vec2f,
  focal: vec2f,
  // In metres: the first tolerance, of which the others are multiples, and how far a visible surface may lie behind the scene.
  tolerance: f32,
  occlusionTolerance: f32,
}

var<storage> window: Window;
var<uniform> width: u32;
var<uniform> height: u32;
// In metres, or zero.
var<storage> sceneDepths: array<f32>;
// The rasteriser's inverted bits of a depth, or zero.
var<storage> trueDepths: array<u32>;
var<storage> estimatedDepths: array<u32>;
var<storage, read_write> bins: array<atomic<u32>>;

fn decodeDepth(bits: u32) -> f32 {
  return bitcast<f32>(select(~bits, 0u, bits == 0u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getThreadIndex(thread);
  if (pixel >= width * height) { return; }
  let rayLength = length(vec3f((vec2f(vec2u(pixel % width, pixel / width)) - window.centre) / window.focal, 1.0));
  let scene = rayLength * sceneDepths[pixel];
  let distances = rayLength * vec2f(decodeDepth(trueDepths[pixel]), decodeDepth(estimatedDepths[pixel]));
  let isUnoccluded = (distances - scene <= vec2f(window.occlusionTolerance)) | vec2(scene == 0.0);
  let isTruthVisible = distances.x > 0.0 && isUnoccluded.x;
  let isEstimateVisible = distances.y > 0.0 && (isUnoccluded.y || isTruthVisible);
  if (!isTruthVisible && !isEstimateVisible) { return; }
  let exceededCount = u32(min(abs(distances.x - distances.y) / window.tolerance, f32(TOLERANCE_COUNT)));
  atomicAdd(&bins[select(TOLERANCE_COUNT, exceededCount, isTruthVisible && isEstimateVisible)], 1u);
}
