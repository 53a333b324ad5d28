// Radius search on points sorted by a hash of their cell.
//
// The hash is linear in the cell's coordinates. So the neighbours of any run of slots lie in nine runs,
// and a whole tile can share one iterator, all its threads reading the same candidate at once.

import package::geometry::batch::{Cloud, TILE};

struct Entry {
  position: vec3f,
  // Into the batch's points.
  index: u32,
}

// Strides of y and z as fractions of the table (the R2 sequence), and the nine rows in the order of their offsets.
const STRIDES = vec2u(0xc13fa9a9u, 0x91e10da5u);
// Two bits hold y + 1 or z + 1 of each row. Lavapipe would take a value from an array to differ between threads.
const ROWS = vec2u(0x8589u, 0x24891u);

var<storage> entries: array<Entry>;
// The number of the batch's points in all earlier slots.
var<storage> slotStarts: array<u32>;
var<uniform> radius: f32;
var<uniform> cellsPerMetre: f32;

fn getCellSlot(cloud: Cloud, cell: vec3i) -> u32 {
  let strides = STRIDES >> vec2u(32u - cloud.slotBits);
  return (u32(cell.x) + u32(cell.y) * strides.x + u32(cell.z) * strides.y) & ((1u << cloud.slotBits) - 1u);
}

// Every kernel must put a point in the same cell. One multiplication rounds alike in all, where a division need not.
fn convertToCells(position: vec3f) -> vec3f {
  return position * cellsPerMetre;
}

fn getPointSlot(cloud: Cloud, position: vec3f) -> u32 {
  return getCellSlot(cloud, vec3i(floor(convertToCells(position))));
}

// From a cell to the middle of one of the nine rows around it. The first is its own.
fn getRowOffset(row: u32) -> vec3i {
  return vec3i(0, vec2i((ROWS >> vec2u(2u * row)) & vec2u(3u)) - 1);
}

fn getSlotStart(cloud: Cloud, slot: u32) -> u32 {
  return cloud.start + slotStarts[cloud.firstSlot + slot] - slotStarts[cloud.firstSlot];
}

// Visits entries `begin` up to `end` after each call of `advanceSpan`, and no entry twice.
struct SpanIterator {
  begin: u32,
  end: u32,
  row: u32,
  // Slots, counted on past the end of the table.
  first: u32,
  last: u32,
  cursor: u32,
}

fn iterateSlots(cloud: Cloud, firstSlot: u32, lastSlot: u32) -> SpanIterator {
  let size = 1u << cloud.slotBits;
  return SpanIterator(0u, 0u, 0u, size + firstSlot - 1u, size + lastSlot + 1u, 0u);
}

fn iterateAroundPoint(cloud: Cloud, position: vec3f) -> SpanIterator {
  let slot = getPointSlot(cloud, position);
  return iterateSlots(cloud, slot, slot);
}

fn iterateAroundTile(cloud: Cloud, tile: u32) -> SpanIterator {
  let last = min((tile + 1u) * TILE, cloud.start + cloud.count) - 1u;
  return iterateSlots(cloud, getPointSlot(cloud, entries[tile * TILE].position), getPointSlot(cloud, entries[last].position));
}

fn advanceSpan(cloud: Cloud, spans: ptr<function, SpanIterator>) -> bool {
  if (spans.row == 9u) { return false; }
  let mask = (1u << cloud.slotBits) - 1u;
  let offset = getCellSlot(cloud, getRowOffset(spans.row));
  let rowEnd = min(spans.last + offset, spans.first + mask) + 1u;
  let begin = min(max(spans.first + offset, spans.cursor), rowEnd);
  // A row that runs over the end of the table takes two spans.
  spans.cursor = min(rowEnd, (begin | mask) + 1u);
  spans.row += u32(spans.cursor == rowEnd);
  spans.begin = getSlotStart(cloud, begin & mask);
  spans.end = getSlotStart(cloud, (begin & mask) + spans.cursor - begin);
  return true;
}

// A span is taken `stride` entries at a time, in a loop that counts down: see docs/architecture.md.
fn countIterations(spans: SpanIterator, stride: u32) -> u32 {
  return (spans.end - spans.begin + stride - 1u) / stride;
}

fn getEntryIndex(spans: SpanIterator, stride: u32, remaining: u32) -> u32 {
  return spans.begin + stride * (countIterations(spans, stride) - remaining);
}

fn isWithinRadius(offset: vec3f) -> bool {
  return dot(offset, offset) < radius * radius;
}
