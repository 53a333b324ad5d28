// Exact sums of grey values above and to the left of each pixel corner.

import package::geometry::images::{height, width};

var<storage> integral: array<u32>;

fn getIntegral(frame: u32, x: i32, y: i32) -> u32 {
  return integral[(frame * (height + 1u) + u32(y)) * (width + 1u) + u32(x)];
}

// The sum of rows `top` up to `bottom`, left of column `x`.
fn sumRows(frame: u32, x: i32, top: i32, bottom: i32) -> i32 {
  return i32(getIntegral(frame, x, bottom) - getIntegral(frame, x, top));
}

// The sum of columns `left` up to `right`, above row `y`.
fn sumColumns(frame: u32, y: i32, left: i32, right: i32) -> i32 {
  return i32(getIntegral(frame, right, y) - getIntegral(frame, left, y));
}

fn sumBox(frame: u32, corner: vec2i, size: vec2i) -> i32 {
  return sumRows(frame, corner.x + size.x, corner.y, corner.y + size.y) - sumRows(frame, corner.x, corner.y, corner.y + size.y);
}
