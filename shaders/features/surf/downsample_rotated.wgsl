// Samples each keypoint's window, rotated to its orientation, and averages it by area. Lengths within the window are in
// 21sts of a pixel, so that the edges of cells are integers.

import package::features::surf::keypoint::{isSelected, keypoints};
import package::features::surf::window::{appendCell, ColumnWriter, createColumnWriter, finishColumn, getWindowSide, SIDE};
import package::geometry::images::{height, width};
import package::gpu::integer::{roundToIndex, roundToIntegers};

const PIXEL = f32(SIDE);

var<storage> greyQuads: array<u32>;
// Unit vectors.
var<storage> orientations: array<vec2f>;

// The cell that rows are being added to, and how much of its height remains.
struct Cell { total: f32, remainingHeight: f32 }

// Four samples, bilinear and rounded to bytes. Off the image, each is the nearest pixel's value.
fn sampleGrey(frameStart: u32, xs: vec4f, ys: vec4f) -> vec4f {
  let last = vec2f(vec2u(width, height)) - 1.0;
  let nearX = clamp(xs, vec4f(), last.xxxx);
  let nearY = clamp(ys, vec4f(), last.yyyy);
  let within = (nearX == xs) & (nearY == ys);
  let x = select(round(nearX), xs, within);
  let y = select(round(nearY), ys, within);
  let indices = frameStart + vec4u(roundToIntegers(floor(y) * f32(width) + floor(x)));
  let quads = vec4u(greyQuads[indices.x], greyQuads[indices.y], greyQuads[indices.z], greyQuads[indices.w]);
  let bytes = vec4u(255u);
  let top = mix(vec4f(quads & bytes), vec4f((quads >> vec4u(8u)) & bytes), fract(x));
  let bottom = mix(vec4f((quads >> vec4u(16u)) & bytes), vec4f(quads >> vec4u(24u)), fract(x));
  return round(mix(top, bottom, fract(y)));
}

fn addRow(writer: ptr<function, ColumnWriter>, cell: ptr<function, Cell>, window: f32, sum: f32) {
  let inside = min(cell.remainingHeight, PIXEL);
  cell.total += inside * sum;
  cell.remainingHeight -= inside;
  if ((cell.remainingHeight == 0.0) & (writer.cells < SIDE)) {
    appendCell(writer, roundToIndex(cell.total / (window * window)));
    *cell = Cell((PIXEL - inside) * sum, window - (PIXEL - inside));
  }
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  var writer = createColumnWriter(group, thread.x);
  if (!isSelected(writer.keypoint)) { return; }
  let keypoint = keypoints[writer.keypoint];
  let frameStart = u32(keypoint.frame) * width * height;
  let window = getWindowSide(keypoint);
  let right = orientations[writer.keypoint];
  let down = vec2f(-right.y, right.x);
  let origin = keypoint.centre - 0.5 * (window - 1.0) * (right + down);

  let low = window * f32(writer.column);
  let high = low + window;
  let end = ceil((high - 0.5) / PIXEL);
  let columns = roundToIndex(end - floor((low + 0.5) / PIXEL));
  var cell = Cell(0.0, window);
  var rows = vec4f(0.0, 1.0, 2.0, 3.0);
  for (var quadsLeft = roundToIndex(ceil(window / 4.0)); quadsLeft > 0u; quadsLeft--) {
    let xs = origin.x + rows * down.x;
    let ys = origin.y + rows * down.y;
    var sums = vec4f();
    for (var left = columns; left > 0u; left--) {
      let j = end - f32(i32(left));
      let weight = min(PIXEL * (j + 1.0), high) - max(PIXEL * j, low);
      sums += weight * sampleGrey(frameStart, xs + j * right.x, ys + j * right.y);
    }
    rows += 4.0;
    for (var row = 0u; row < 4u; row++) { addRow(&writer, &cell, window, sums[row]); }
  }
  finishColumn(writer);
}
