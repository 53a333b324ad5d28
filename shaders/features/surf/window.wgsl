// A keypoint's window is downsampled to 21 × 21 bytes. A workgroup takes three keypoints, and a thread one column of cells.

import package::features::surf::keypoint::{getScale, Keypoint, keypointCount};
import package::gpu::slice::getGroupIndex;

const SIDE = 21u;
const WINDOWS_IN_GROUP = 3u;
// Four cells to a word.
const COLUMN_WORDS = 6u;
const WINDOW_WORDS = SIDE * COLUMN_WORDS;

alias Column = array<u32, COLUMN_WORDS>;

// Consecutive keypoints of this order share a workgroup.
var<storage> order: array<u32>;
// Successive workgroups take the groups of `order` that lie `groupStride` apart, modulo `groupCount`.
var<uniform> groupStride: u32;
var<uniform> groupCount: u32;
var<storage, read_write> windows: array<array<Column, SIDE>>;

struct ColumnWriter {
  keypoint: u32,
  column: u32,
  // The cells that are done, and those of them that do not fill a word yet.
  cells: u32,
  word: u32,
}

// In pixels. The epsilon keeps rounding error from reducing an integer side by one.
fn getWindowSide(keypoint: Keypoint) -> f32 {
  return floor(21.0 * getScale(keypoint) + 1e-3);
}

// A thread without work gets a keypoint past the last.
fn createColumnWriter(group: vec3u, lane: u32) -> ColumnWriter {
  let windowIndex = u32(lane >= SIDE) + u32(lane >= 2u * SIDE);
  let index = WINDOWS_IN_GROUP * (getGroupIndex(group) * groupStride % groupCount) + windowIndex;
  return ColumnWriter(select(keypointCount, order[min(index, keypointCount - 1u)], (lane < WINDOWS_IN_GROUP * SIDE) & (index < keypointCount)), lane - SIDE * windowIndex, 0u, 0u);
}

fn appendCell(writer: ptr<function, ColumnWriter>, mean: u32) {
  writer.word = (writer.word >> 8u) | (mean << 24u);
  writer.cells++;
  if (writer.cells % 4u == 0u) { windows[writer.keypoint][writer.column][writer.cells / 4u - 1u] = writer.word; }
}

fn finishColumn(writer: ColumnWriter) {
  windows[writer.keypoint][writer.column][SIDE / 4u] = writer.word >> 24u;
}
