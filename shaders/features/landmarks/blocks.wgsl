// A downsampled frame: one value for each square block of pixels.

struct Block {
  // z is 0 without depth.
  position: vec3f,
  // The mean change of log brightness between pixels, in x and in y.
  gradientX: f32,
  logColor: vec3f,
  gradientY: f32,
}

var<uniform> blockSide: u32;
var<uniform> blockColumns: u32;
var<uniform> blockRows: u32;

// Coordinates outside the frame are clamped.
fn getBlockIndex(frame: u32, block: vec2i) -> u32 {
  let clamped = vec2u(clamp(block, vec2i(), vec2i(vec2u(blockColumns, blockRows)) - 1));
  return (frame * blockRows + clamped.y) * blockColumns + clamped.x;
}
