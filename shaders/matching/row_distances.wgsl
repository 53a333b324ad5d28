// The distance from each row of A to each row of B. A thread holds 4 rows of B and compares them with 1, 4 or 16 rows of A,
// which are the same for its whole workgroup, so that each value loaded serves many sums.

import package::gpu::slice::getGroupIndex;

const L1 = 0u;
const L2 = 1u;
const CHI_SQUARED = 2u;
// For rows of integers: all the bits in which they differ anywhere.
const DIFFERING_BITS = 3u;
const DOT = 4u;

const COLUMNS_PER_GROUP = 128u;

override METRIC: u32;
override ROWS_OF_A: u32;

// Values and sums are passed as bits, since one metric is on integers.
var<storage> a: array<vec4u>;
var<storage> b: array<vec4u>;
var<storage, read_write> distances: array<u32>;
var<uniform> aCount: u32;
var<uniform> bCount: u32;
// In quads: the length of a row, and the part of it that is compared.
var<uniform> stride: u32;
var<uniform> firstQuad: u32;
var<uniform> endQuad: u32;
var<uniform> outputStart: u32;
var<uniform> outputStride: u32;

struct Block { x: vec4u, y: vec4u, z: vec4u, w: vec4u }

fn accumulate(sums: vec4u, value: u32, others: vec4u) -> vec4u {
  if (METRIC == DIFFERING_BITS) { return sums | (vec4u(value) ^ others); }
  let x = bitcast<f32>(value);
  let y = bitcast<vec4f>(others);
  var term = abs(x - y);
  if (METRIC != L1) { term *= term; }
  // The floor only turns 0 / 0 into 0.
  if (METRIC == CHI_SQUARED) { term /= max(x + y, vec4f(1e-30)); }
  if (METRIC == DOT) { term = x * y; }
  return bitcast<vec4u>(bitcast<vec4f>(sums) + term);
}

fn accumulateRow(sums: vec4u, row: u32, quad: u32, columnValues: Block) -> vec4u {
  let q = a[min(row, aCount - 1u) * stride + quad];
  return accumulate(accumulate(accumulate(accumulate(sums, q.x, columnValues.x), q.y, columnValues.y), q.z, columnValues.z), q.w, columnValues.w);
}

fn accumulateRows(sums: Block, row: u32, quad: u32, columnValues: Block) -> Block {
  if (ROWS_OF_A == 1u) { return Block(accumulateRow(sums.x, row, quad, columnValues), sums.y, sums.z, sums.w); }
  return Block(
    accumulateRow(sums.x, row, quad, columnValues),
    accumulateRow(sums.y, row + 1u, quad, columnValues),
    accumulateRow(sums.z, row + 2u, quad, columnValues),
    accumulateRow(sums.w, row + 3u, quad, columnValues),
  );
}

// One quad of four rows of B, transposed: each member holds one value of all four.
fn loadColumns(indices: vec4u) -> Block {
  let r = Block(b[indices.x], b[indices.y], b[indices.z], b[indices.w]);
  return Block(
    vec4u(r.x.x, r.y.x, r.z.x, r.w.x),
    vec4u(r.x.y, r.y.y, r.z.y, r.w.y),
    vec4u(r.x.z, r.y.z, r.z.z, r.w.z),
    vec4u(r.x.w, r.y.w, r.z.w, r.w.w),
  );
}

fn storeRow(sums: vec4u, row: u32, columns: vec4u) {
  if (row >= aCount) { return; }
  var values = sums;
  if (METRIC == L2) { values = bitcast<vec4u>(sqrt(bitcast<vec4f>(sums))); }
  if (METRIC == CHI_SQUARED) { values = bitcast<vec4u>(0.5 * bitcast<vec4f>(sums)); }
  for (var i = 0; i < 4; i++) {
    if (columns[i] < bCount) { distances[outputStart + row * outputStride + columns[i]] = values[i]; }
  }
}

fn storeRows(sums: Block, row: u32, columns: vec4u) {
  storeRow(sums.x, row, columns);
  storeRow(sums.y, row + 1u, columns);
  storeRow(sums.z, row + 2u, columns);
  storeRow(sums.w, row + 3u, columns);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let strips = (aCount + ROWS_OF_A - 1u) / ROWS_OF_A;
  let row = getGroupIndex(group) % strips * ROWS_OF_A;
  let columns = getGroupIndex(group) / strips * COLUMNS_PER_GROUP + lane + vec4u(0u, 32u, 64u, 96u);
  let starts = min(columns, vec4u(bCount - 1u)) * stride;

  var first: Block;
  var second: Block;
  var third: Block;
  var fourth: Block;
  for (var quad = firstQuad; quad < endQuad; quad++) {
    let columnValues = loadColumns(starts + quad);
    first = accumulateRows(first, row, quad, columnValues);
    if (ROWS_OF_A == 16u) {
      second = accumulateRows(second, row + 4u, quad, columnValues);
      third = accumulateRows(third, row + 8u, quad, columnValues);
      fourth = accumulateRows(fourth, row + 12u, quad, columnValues);
    }
  }

  storeRows(first, row, columns);
  if (ROWS_OF_A == 16u) {
    storeRows(second, row + 4u, columns);
    storeRows(third, row + 8u, columns);
    storeRows(fourth, row + 12u, columns);
  }
}
