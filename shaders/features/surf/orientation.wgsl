// The direction of the strongest 60° sector of gradients around each keypoint.

import package::features::surf::integral_image::sumBox;
import package::features::surf::keypoint::{getScale, isSelected, Keypoint, keypoints};
import package::geometry::images::{height, width};
import package::gpu::angle::{getPolarAngle, PI};
import package::gpu::integer::roundToIntegers;
import package::gpu::slice::getThreadIndex;

const DEGREES = 180.0 / PI;
// The sectors lie 5° apart, and are summed four at a time.
const QUADS = 18u;

var<storage, read_write> orientations: array<vec2f>;

// Weighted, and zero where the box leaves the image. The box at the centre never does.
fn computeGradient(keypoint: Keypoint, offset: vec2f) -> vec2f {
  let frame = u32(keypoint.frame);
  let scale = getScale(keypoint);
  let half = roundToIntegers(vec4f(2.0 * scale)).x;
  let unclamped = roundToIntegers((keypoint.centre + scale * offset - (f32(half) - 0.5)).xyxy).xy;
  let corner = clamp(unclamped, vec2i(), vec2i(vec2u(width, height)) - 2 * half);
  let total = sumBox(frame, corner, vec2i(2 * half));
  let left = sumBox(frame, corner, vec2i(half, 2 * half));
  let top = sumBox(frame, corner, vec2i(2 * half, half));
  let gradient = vec2f(vec2i(total - 2 * left, 2 * top - total)) * exp(-dot(offset, offset) / 12.5);
  return select(vec2f(), gradient, all(corner == unclamped));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (!isSelected(index)) { return; }
  let keypoint = keypoints[index];

  // The x and y of each sector's sum.
  var sums = array<mat2x4f, QUADS>();
  var offset = vec2f(-6.0, 0.0);
  // The integer offsets within 6 of the centre.
  for (var sample = 0u; sample < 113u; sample++) {
    let gradient = computeGradient(keypoint, offset);
    let direction = round(DEGREES * getPolarAngle(gradient.x, gradient.y));
    for (var quad = 0u; quad < QUADS; quad++) {
      let fromOpposite = abs(direction + 180.0 - 5.0 * (f32(4u * quad) + vec4f(0.0, 1.0, 2.0, 3.0)));
      let isInSector = abs(fromOpposite - 180.0) < vec4f(30.0);
      sums[quad] += mat2x4f(select(vec4f(), gradient.xxxx, isInSector), select(vec4f(), gradient.yyyy, isInSector));
    }
    offset.y += 1.0;
    let next = offset.x + 1.0;
    offset = select(offset, vec2f(next, -floor(sqrt(max(36.5 - next * next, 0.0)))), dot(offset, offset) > 36.0);
  }

  var strongest = vec2f();
  for (var quad = 0u; quad < QUADS; quad++) {
    for (var k = 0u; k < 4u; k++) {
      let sum = vec2f(sums[quad][0][k], -sums[quad][1][k]);
      strongest = select(strongest, sum, dot(sum, sum) > dot(strongest, strongest));
    }
  }
  orientations[index] = normalize(select(strongest, vec2f(1.0, 0.0), all(strongest == vec2f())));
}
