// Resamples each frame to a surface, which removes its lens distortion.

import package::features::landmarks::blocks::{Block, blockSide, getBlockIndex};
import package::features::landmarks::surface::{encodeCell, Surface, SURFACE_CELLS, SURFACE_COLUMNS, SURFACE_ROWS};
import package::geometry::batch::Point;
import package::geometry::camera::{Camera, computeDistortion};
import package::geometry::images::{frameCount, getCellCoordinates, height, width};
import package::gpu::slice::getThreadIndex;

var<storage> cameras: array<Camera>;
var<storage> pixelPoints: array<Point>;
var<storage> blocks: array<Block>;
var<storage> blockNormals: array<vec3f>;
// One for each frame.
var<storage> slots: array<u32>;
var<storage, read_write> surfaces: array<Surface>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let cell = getCellCoordinates(getThreadIndex(thread), vec2u(SURFACE_COLUMNS, SURFACE_ROWS));
  if (cell.z >= frameCount) { return; }
  let camera = cameras[cell.z];
  let slot = slots[cell.z];
  let size = vec2f(vec2u(width, height));
  let pitch = size / vec2f(vec2u(SURFACE_COLUMNS, SURFACE_ROWS));
  let offset = floor(pitch / 2.0);
  let index = getThreadIndex(thread) - cell.z * SURFACE_CELLS;
  if (index == 0u) { surfaces[slot].lens = vec4f(camera.focal / pitch, (camera.centre - offset) / pitch); }

  let ray = (vec2f(cell.xy) * pitch + offset - camera.centre) / camera.focal;
  let distortion = computeDistortion(camera, ray);
  let distorted = round((ray * distortion.z + distortion.xy) * camera.focal + camera.centre);
  let clamped = clamp(distorted, vec2f(), size - 1.0);
  let pixel = vec2u(clamped);
  let depth = pixelPoints[(cell.z * height + pixel.y) * width + pixel.x].position.z;
  let block = getBlockIndex(cell.z, vec2i(pixel / blockSide));
  surfaces[slot].cells[index] = encodeCell(depth * f32(all(clamped == distorted)), blockNormals[block], blocks[block].logColor.xy);
}
