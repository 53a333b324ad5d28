// The responses in the three searched layers of one octave, quantised to levels that keep their order and share a word.

import package::features::surf::box_filter::{computeCurvatures, computeResponse, createFilter};
import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

const LEVEL_BITS = 10u;

// Zero for a response that cannot be a keypoint.
var<storage, read_write> levels: array<u32>;
var<uniform> octave: u32;
var<uniform> threshold: f32;

// No response reaches 2¹⁸. So there are 64 steps for each doubling from 4 on, or for a lower threshold 32 from 2⁻¹⁴ on.
fn quantizeResponse(response: f32) -> u32 {
  let minResponse = select(0x1p-14f, 4.0, threshold >= 4.0);
  let steps = (bitcast<u32>(max(response, minResponse)) - bitcast<u32>(minResponse)) >> select(18u, 17u, threshold >= 4.0);
  return clamp(steps, 1u, (1u << LEVEL_BITS) - 1u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let cells = vec2u(width >> octave, height >> octave);
  let cell = getCellCoordinates(index, cells);
  if (cell.z >= frameCount) { return; }
  var word = 0u;
  for (var layer = 1u; layer <= 3u; layer++) {
    let margin = 8u + 3u * layer;
    if (any(cell.xy < vec2u(margin)) || any(cell.xy + margin >= cells)) { continue; }
    let box = createFilter(octave, layer, cell);
    let curvature = computeCurvatures(box);
    if (curvature.x * curvature.y <= threshold) { continue; }
    let response = computeResponse(box, curvature);
    word |= select(0u, quantizeResponse(response), response > threshold) << (LEVEL_BITS * (layer - 1u));
  }
  if (word != 0u) { levels[index] = word; }
}
