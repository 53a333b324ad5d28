// Keeps each candidate that exceeds all 26 neighbours, and moves it to the peak of a quadric through them.

import package::features::surf::box_filter::{computeCurvatures, computeResponse, createFilter};
import package::features::surf::keypoint::{decodeCandidate, Keypoint, threshold};
import package::features::surf::sort_key::encodeKey;
import package::geometry::images::{getCellCoordinates, height, width};
import package::geometry::symmetric::{computeAdjugate, createSymmetric};
import package::gpu::slice::getThreadIndex;

var<storage> candidates: array<u32>;
var<storage> candidateCount: u32;
// One byte for each pixel, if `useMask` is 1.
var<storage> mask: array<u32>;
// The keypoints, in no particular order.
var<storage, read_write> keys: array<vec4u>;
var<storage, read_write> maximumCount: atomic<u32>;
var<uniform> useMask: u32;
var<uniform> threadCount: u32;

var<private> responses: array<array<vec3f, 3>, 3>;

// `offset` is in columns, rows and layers.
fn getResponse(offset: vec3i) -> f32 {
  return responses[offset.z + 1][offset.y + 1][offset.x + 1];
}

// The first and second difference along an axis.
fn computeDifferences(axis: vec3i) -> vec2f {
  let sides = vec2f(getResponse(axis), getResponse(-axis));
  return vec2f(0.5 * (sides.x - sides.y), sides.x + sides.y - 2.0 * getResponse(vec3i()));
}

fn computeMixedDifference(a: vec3i, b: vec3i) -> f32 {
  return 0.25 * (getResponse(a + b) + getResponse(-a - b) - getResponse(a - b) - getResponse(b - a));
}

fn isMasked(frame: u32, centre: vec2f) -> bool {
  let xy = vec2u(centre + 0.5);
  let pixel = (frame * height + xy.y) * width + xy.x;
  return useMask == 1u && extractBits(mask[pixel / 4u], 8u * (pixel % 4u), 8u) == 0u;
}

fn refineCandidate(index: u32, octave: u32, layer: u32) {
  let cell = getCellCoordinates(index, vec2u(width >> octave, height >> octave));

  var maxNeighbour = threshold;
  for (var i = 0u; i < 27u; i++) {
    let position = vec3u(i, i / 3u, i / 9u) % 3u;
    let box = createFilter(octave, layer + position.z - 1u, vec3u(cell.xy + position.xy - 1u, cell.z));
    let response = computeResponse(box, computeCurvatures(box));
    responses[position.z][position.y][position.x] = response;
    maxNeighbour = max(maxNeighbour, select(response, 0.0, all(position == vec3u(1u))));
  }
  let response = getResponse(vec3i());
  if (response <= maxNeighbour) { return; }

  let x = vec3i(1, 0, 0);
  let along = transpose(mat3x2f(computeDifferences(x), computeDifferences(x.yxy), computeDifferences(x.yyx)));
  let hessian = createSymmetric(along[1], vec3f(computeMixedDifference(x, x.yxy), computeMixedDifference(x.yxy, x.yyx), computeMixedDifference(x.yyx, x)));
  let det = determinant(hessian);
  if (det == 0.0) { return; }
  let shift = -(computeAdjugate(hessian) * along[0]) / det;
  if (any(abs(shift) > vec3f(1.0))) { return; }

  let spacing = f32(1u << octave);
  let box = createFilter(octave, layer, cell);
  let curvature = computeCurvatures(box);
  let centre = spacing * (vec2f(cell.xy) + shift.xy) + 0.5 * (spacing - 1.0);
  let size = round(f32(box.size) + 6.0 * spacing * shift.z);
  if (isMasked(cell.z, centre)) { return; }
  let keypoint = Keypoint(centre, size, response, sign(curvature.x + curvature.y), f32(octave), f32(cell.z));
  keys[atomicAdd(&maximumCount, 1u)] = encodeKey(keypoint);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  for (var i = getThreadIndex(thread); i < candidateCount; i += threadCount) {
    let candidate = decodeCandidate(candidates[i]);
    refineCandidate(candidate.x, candidate.y, candidate.z);
  }
}
