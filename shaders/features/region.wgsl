// The sampled points of each keypoint's region, which region_members lists. One thread describes one region.

import package::geometry::batch::points;

const INTERLEAVED = 32u;

var<storage> members: array<u32>;
var<uniform> capacity: u32;
var<uniform> radius: f32;
var<uniform> rowCount: u32;

// A list's length comes before its members. Those of 32 rows are interleaved, so that reads are coalesced.
fn getListWordIndex(row: u32, word: u32) -> u32 {
  return INTERLEAVED * (row / INTERLEAVED * (capacity + 1u) + word) + row % INTERLEAVED;
}

fn getMemberCount(row: u32) -> u32 {
  return members[getListWordIndex(row, 0u)];
}

fn getMemberPosition(row: u32, index: u32) -> vec3f {
  return points[members[getListWordIndex(row, 1u + index)]].position;
}

// The x, y and z of four members.
fn getMemberPositions(row: u32, indices: vec4u) -> mat3x4f {
  return transpose(mat4x3f(getMemberPosition(row, indices.x), getMemberPosition(row, indices.y), getMemberPosition(row, indices.z), getMemberPosition(row, indices.w)));
}

fn computeOffsets(centre: vec3f, vectors: mat3x4f) -> mat3x4f {
  return mat3x4f(vectors[0] - centre.x, vectors[1] - centre.y, vectors[2] - centre.z);
}

fn getSquaredLengths(vectors: mat3x4f) -> vec4f {
  return vectors[0] * vectors[0] + vectors[1] * vectors[1] + vectors[2] * vectors[2];
}
