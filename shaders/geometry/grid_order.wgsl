// Orders each slot by index, so that sums over neighbours round the same way in every run.

import package::geometry::batch::{isEmptyTile, points, TILE, tiles};
import package::geometry::grid::{Entry, getSlotStart};
import package::gpu::slice::getGroupIndex;

var<storage> scattered: array<vec2u>;
var<storage, read_write> entries: array<Entry>;

// The first four may start before `begin`, even below zero.
fn countIfBefore(i: u32, begin: u32, key: vec2u) -> u32 {
  let other = scattered[max(i32(i), 0)];
  return u32((i32(i) >= i32(begin)) & ((other.x < key.x) | ((other.x == key.x) & (other.y < key.y))));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  if (isEmptyTile(cloud, getGroupIndex(group))) { return; }
  let first = getGroupIndex(group) * TILE;
  let last = min(first + TILE, cloud.start + cloud.count) - 1u;
  let begin = getSlotStart(cloud, scattered[first].x);
  let end = getSlotStart(cloud, scattered[last].x + 1u);
  let key = scattered[min(first + thread.x, last)];
  var position = begin;
  for (var left = (end - begin + 3u) / 4u; left > 0u; left--) {
    let i = end - 4u * left;
    position += countIfBefore(i, begin, key) + countIfBefore(i + 1u, begin, key) + countIfBefore(i + 2u, begin, key) + countIfBefore(i + 3u, begin, key);
  }
  if (first + thread.x <= last) { entries[position] = Entry(points[key.y].position, key.y); }
}
