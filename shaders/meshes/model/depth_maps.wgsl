// Orthographic images of a mesh's samples, one for each view.

import package::gpu::integer::roundToIndex;
import package::meshes::model::batch::{batchIndex, modelIndex};
import package::meshes::model::{computeViewCellSide, models, VIEW_COUNT};

// `VIEW_CELLS`, and an empty margin that is wider than `DETAIL_CELLS`.
const MAP_SIDE = 64u;
const MAP_CELLS = MAP_SIDE * MAP_SIDE;

fn getCellSide() -> f32 {
  return computeViewCellSide(modelIndex);
}

fn getMapStart(view: u32) -> u32 {
  return (batchIndex * VIEW_COUNT + view) * MAP_CELLS;
}

// `position` is in the view's axes.
fn getMapIndex(view: u32, position: vec3f) -> u32 {
  let cell = floor(position.xy / getCellSide() + 0.5 * f32(MAP_SIDE));
  return getMapStart(view) + roundToIndex(cell.y * f32(MAP_SIDE) + cell.x);
}

// A map holds its largest key: the nearest sample, whose index is in the low half. Zero is empty.
fn createDepthKey(height: f32, sample: u32) -> u32 {
  return (roundToIndex(32768.0 + 16000.0 * height / models[modelIndex].radius) << 16u) | sample;
}
