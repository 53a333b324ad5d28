// Reference points are drawn from every second pixel of every second row. Z-order within square tiles spreads them evenly.

import package::gpu::integer::divide;

// In pixels.
const TILE_SIDE = 32u;
const TILE_CELLS = 256u;

var<uniform> tileColumnCount: u32;
// For each task.
var<uniform> cellCount: u32;

fn getCellPixel(cell: u32) -> vec2f {
  var bits = vec2u(cell, cell >> 1u) & vec2u(0x55u);
  bits = (bits | (bits >> vec2u(1u))) & vec2u(0x33u);
  bits = (bits | (bits >> vec2u(2u))) & vec2u(0x0fu);
  return vec2f(divide(cell / TILE_CELLS, tileColumnCount).yx * TILE_SIDE + 2u * bits);
}
