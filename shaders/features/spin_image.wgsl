// Votes each member of a region bilinearly onto 10 × 10 nodes, by its distance from the normal's line and its height
// along it. A vote is the outer product of two rows of weights, mostly zero, which is faster than scattering four.

import package::features::region::{computeOffsets, getMemberCount, getMemberPositions, getSquaredLengths, radius, rowCount};
import package::geometry::batch::{isNormal, points};
import package::gpu::slice::getThreadIndex;

// The ten nodes at one distance from the line.
alias Ring = array<vec2f, 5>;

var<storage> keypoints: array<u32>;
var<storage> keypointNormals: array<vec3f>;
var<storage, read_write> rows: array<array<Ring, 10>>;
var<storage, read_write> described: array<u32>;

fn computeBilinearWeights(indices: vec4f, node: u32) -> vec4f {
  return max(1.0 - abs(indices - f32(node)), vec4f());
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread);
  if (row >= rowCount) { return; }
  let centre = points[keypoints[row]].position;
  let normal = keypointNormals[row];
  let count = getMemberCount(row);
  if (!isNormal(normal) || count < 2u) { return; }

  var rings = array<Ring, 10>();
  var indices = vec4u(0u, 1u, 2u, 3u);
  for (var left = (count + 3u) / 4u; left > 0u; left--) {
    let offsets = computeOffsets(centre, getMemberPositions(row, min(indices, vec4u(count - 1u))));
    let beta = offsets * normal;
    let alpha = sqrt(max(getSquaredLengths(offsets) - beta * beta, vec4f()));
    // Indices past the end of the list get a position outside the last ring.
    let across = select(vec4f(10.0), min(alpha * (9.0 / radius), vec4f(9.0)), indices < vec4u(count));
    let along = clamp(beta * (4.5 / radius) + 4.5, vec4f(), vec4f(9.0));
    for (var ring = 0u; ring < 10u; ring++) {
      for (var pair = 0u; pair < 5u; pair++) {
        rings[ring][pair] += computeBilinearWeights(across, ring) * mat2x4f(computeBilinearWeights(along, 2u * pair), computeBilinearWeights(along, 2u * pair + 1u));
      }
    }
    indices += vec4u(4u);
  }

  for (var ring = 0u; ring < 10u; ring++) {
    for (var pair = 0u; pair < 5u; pair++) { rows[row][ring][pair] = rings[ring][pair] / f32(count); }
  }
  described[row] = 1u;
}
