// For each row of a query set, the nearest row of a searched set, without a distance matrix. A thread keeps a few query
// rows in registers, and its whole workgroup iterates over one chunk of the searched set.

import package::gpu::integer::roundToIntegers;
import package::gpu::slice::getGroupIndex;
import package::matching::nearest_key::encodeNearest;

const MAX_SQUARED_DISTANCE = 16.0;
const STEPS_PER_UNIT = 65535.0;
const SHORT_LENGTH = 20u;

override CHUNK_ROWS: u32;
// 2 or 4. On a software adapter, loading a row costs more than comparing it.
override ROWS_PER_THREAD: u32;
// Whether all but the first `SHORT_LENGTH` values of every row are padding.
override IS_SHORT: bool;

struct Half { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, f: vec4f, g: vec4f, h: vec4f, i: vec4f }
struct Row { front: Half, back: Half }

var<storage> queryRows: array<Row>;
var<storage> queryCounts: array<u32>;
var<storage> searchedRows: array<Row>;
var<storage> searchedCounts: array<u32>;
// The indices of a query set and of a searched set.
var<storage> pairs: array<vec2u>;
// `queryCapacity` keys for each pair.
var<storage, read_write> nearest: array<atomic<u32>>;
var<uniform> queryCapacity: u32;
var<uniform> searchedCapacity: u32;
var<uniform> chunkCount: u32;
var<uniform> groupsPerChunk: u32;

fn square(v: vec4f) -> vec4f {
  return v * v;
}

fn sumShortSquaredDifferences(x: Half, y: Half) -> vec4f {
  return square(x.a - y.a) + square(x.b - y.b) + square(x.c - y.c) + square(x.d - y.d) + square(x.e - y.e);
}

fn sumSquaredDifferences(x: Half, y: Half) -> vec4f {
  return sumShortSquaredDifferences(x, y) + square(x.f - y.f) + square(x.g - y.g) + square(x.h - y.h) + square(x.i - y.i);
}

fn computeSquaredDistance(x: Row, y: Row) -> f32 {
  if (IS_SHORT) { return dot(sumShortSquaredDifferences(x.front, y.front), vec4f(1.0)); }
  return dot(sumSquaredDifferences(x.front, y.front) + sumSquaredDifferences(x.back, y.back), vec4f(1.0));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let task = getGroupIndex(group) / groupsPerChunk;
  let pair = task / chunkCount;
  let sets = pairs[pair];
  let queryCount = queryCounts[sets.x];
  let firstRow = getGroupIndex(group) % groupsPerChunk * 32u * ROWS_PER_THREAD;
  let begin = task % chunkCount * CHUNK_ROWS;
  let end = min(begin + CHUNK_ROWS, searchedCounts[sets.y]);
  if (firstRow >= queryCount || begin >= end) { return; }

  let rows = firstRow + lane + vec4u(0u, 32u, 64u, 96u);
  let indices = sets.x * queryCapacity + min(rows, vec4u(queryCount - 1u));
  let first = queryRows[indices.x];
  let second = queryRows[indices.y];
  let third = queryRows[indices.z];
  let fourth = queryRows[indices.w];
  let searchedStart = sets.y * searchedCapacity;
  var best = vec4u();
  for (var left = end - begin; left > 0u; left--) {
    let i = end - left;
    let row = searchedRows[searchedStart + i];
    var distances = vec4f(computeSquaredDistance(first, row), computeSquaredDistance(second, row), 0.0, 0.0);
    if (ROWS_PER_THREAD == 4u) { distances = vec4f(distances.xy, computeSquaredDistance(third, row), computeSquaredDistance(fourth, row)); }
    let similarities = vec4u(roundToIntegers(STEPS_PER_UNIT * max(MAX_SQUARED_DISTANCE - distances, vec4f())));
    best = max(best, encodeNearest(similarities, i));
  }
  for (var k = 0u; k < ROWS_PER_THREAD; k++) {
    if (rows[k] < queryCount) { atomicMax(&nearest[pair * queryCapacity + rows[k]], best[k]); }
  }
}
