// Frames of one size, one after another.

import package::gpu::integer::divide;

var<uniform> width: u32;
var<uniform> height: u32;
var<uniform> frameCount: u32;

// Column, row and frame of the `index`th cell, in frames of `size` cells.
fn getCellCoordinates(index: u32, size: vec2u) -> vec3u {
  let column = divide(index, size.x);
  return vec3u(column.y, divide(column.x, size.y).yx);
}
