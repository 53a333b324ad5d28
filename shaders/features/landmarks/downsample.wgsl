import package::features::landmarks::blocks::{Block, blockColumns, blockRows, blockSide};
import package::features::landmarks::color::{computeLogColor, getRelativeColor};
import package::geometry::batch::Point;
import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> colors: array<u32>;
var<storage> pixelPoints: array<Point>;
var<storage, read_write> blocks: array<Block>;

// Coordinates outside the image are clamped.
fn getColor(frame: u32, x: u32, y: u32) -> vec3f {
  let pixel = vec2u(clamp(vec2i(vec2u(x, y)), vec2i(), vec2i(vec2u(width, height)) - 1));
  return getRelativeColor(colors[(frame * height + pixel.y) * width + pixel.x], frame);
}

fn computeContrast(a: vec3f, b: vec3f) -> f32 {
  return abs(log((a.r + a.g + a.b + 0.6) / (b.r + b.g + b.b + 0.6)));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let block = getCellCoordinates(getThreadIndex(thread), vec2u(blockColumns, blockRows));
  if (block.z >= frameCount) { return; }
  let first = block.xy * blockSide;
  let end = min(first + blockSide, vec2u(width, height));
  var color = vec3f();
  var gradient = vec2f();
  for (var y = first.y; y < end.y; y++) {
    for (var x = first.x; x < end.x; x++) {
      color += getColor(block.z, x, y);
      gradient.x += computeContrast(getColor(block.z, x - 1u, y), getColor(block.z, x + 1u, y));
      gradient.y += computeContrast(getColor(block.z, x, y - 1u), getColor(block.z, x, y + 1u));
    }
  }
  // A mean position could lie between two surfaces.
  let middle = (first + end) / 2u;
  let position = pixelPoints[(block.z * height + middle.y) * width + middle.x].position;
  let area = f32((end.x - first.x) * (end.y - first.y));
  blocks[getThreadIndex(thread)] = Block(position, gradient.x / area, computeLogColor(color / area), gradient.y / area);
}
