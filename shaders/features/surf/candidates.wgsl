// Appends, in no particular order, the responses of one octave that no neighbour's level exceeds.

import package::features::surf::hessian::LEVEL_BITS;
import package::features::surf::keypoint::encodeCandidate;
import package::geometry::images::{frameCount, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> levels: array<u32>;
var<storage, read_write> candidates: array<u32>;
var<storage, read_write> candidateCount: atomic<u32>;
var<uniform> octave: u32;

fn getLevels(index: u32) -> vec3u {
  return (vec3u(levels[index]) >> (LEVEL_BITS * vec3u(0u, 1u, 2u))) & vec3u((1u << LEVEL_BITS) - 1u);
}

// Of the two cells at `offset` on either side of `index`.
fn getMaxNeighbour(index: u32, offset: u32) -> vec3u {
  return max(getLevels(index - offset), getLevels(index + offset));
}

// Whether each layer's level reaches the neighbours' in that layer and those next to it.
fn isMaximum(centre: vec3u, neighbours: vec3u) -> vec3<bool> {
  return centre >= max(max(neighbours.xxy, neighbours.yzz), max(neighbours, vec3u(1u)));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  let row = width >> octave;
  if (index >= row * (height >> octave) * frameCount) { return; }
  let centre = getLevels(index);
  if (all(centre == vec3u())) { return; }
  let cross = max(centre, max(getMaxNeighbour(index, 1u), getMaxNeighbour(index, row)));
  if (!any(isMaximum(centre, cross))) { return; }
  let peaks = isMaximum(centre, max(cross, max(getMaxNeighbour(index, row - 1u), getMaxNeighbour(index, row + 1u))));
  for (var layer = 1u; layer <= 3u; layer++) {
    if (peaks[layer - 1u]) { candidates[atomicAdd(&candidateCount, 1u)] = encodeCandidate(index, octave, layer); }
  }
}
