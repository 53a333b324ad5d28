// An upright window is made of whole pixels, so the integral image downsamples it in constant time.

import package::features::surf::integral_image::getIntegral;
import package::features::surf::keypoint::{isSelected, keypoints};
import package::features::surf::window::{appendCell, createColumnWriter, finishColumn, getWindowSide, SIDE};
import package::geometry::images::{height, width};
import package::gpu::integer::{roundToIndex, roundToIntegers};

// 21² times the integral up to a position that is given in 21sts of a pixel, modulo 2³². Between pixel corners the
// integral is bilinear, and it stays so beyond the image, where the nearest pixel repeats.
fn interpolateIntegral(frame: u32, position: vec2i) -> u32 {
  let pixel = clamp(roundToIntegers(floor((vec2f(position) + 0.5) / f32(SIDE)).xyxy).xy, vec2i(), vec2i(vec2u(width, height)) - 1);
  let fraction = vec2u(position - i32(SIDE) * pixel);
  let complement = SIDE - fraction;
  let top = complement.x * getIntegral(frame, pixel.x, pixel.y) + fraction.x * getIntegral(frame, pixel.x + 1, pixel.y);
  let bottom = complement.x * getIntegral(frame, pixel.x, pixel.y + 1) + fraction.x * getIntegral(frame, pixel.x + 1, pixel.y + 1);
  return complement.y * top + fraction.y * bottom;
}

// The same for the `side` 21sts above the position.
fn interpolateBand(frame: u32, position: vec2i, side: i32) -> u32 {
  return interpolateIntegral(frame, position) - interpolateIntegral(frame, position - vec2i(0, side));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  var writer = createColumnWriter(group, thread.x);
  if (!isSelected(writer.keypoint)) { return; }
  let keypoint = keypoints[writer.keypoint];
  let frame = u32(keypoint.frame);
  let window = getWindowSide(keypoint);
  let side = i32(window);
  // As in OpenCV, the window's rows run up the image, from its bottom left corner.
  let origin = vec2i(round(keypoint.centre + 0.5 * (window - 1.0) * vec2f(-1.0, 1.0))) + vec2i(0, 1);
  var edge = i32(SIDE) * origin - vec2i(0, side * i32(writer.column));
  var before = interpolateBand(frame, edge, side);
  for (var row = 0u; row < SIDE; row++) {
    edge.x += side;
    let after = interpolateBand(frame, edge, side);
    appendCell(&writer, roundToIndex(f32(after - before) / (window * window)));
    before = after;
  }
  finishColumn(writer);
}
