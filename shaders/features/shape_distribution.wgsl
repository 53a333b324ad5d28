// A histogram of the distances between members of a region. They come in a seeded order, and are taken in blocks of
// 32; each block is paired with 16 members from half the list further on. A region of up to 64 gives all its pairs.

import package::features::region::{computeOffsets, getMemberCount, getMemberPosition, getMemberPositions, getSquaredLengths, radius, rowCount};
import package::gpu::integer::roundToIntegers;
import package::gpu::slice::getThreadIndex;

const BLOCK = 32u;
const TARGET_COUNT = 16u;
const ALL_PAIRS_UP_TO = 64u;

var<storage, read_write> rows: array<array<vec4f, 4>>;
var<storage, read_write> described: array<u32>;

// Four members, their indices in the list, and 1 for each that exists.
struct MemberQuad { positions: mat3x4f, indices: vec4u, present: vec4u }

// The list wraps around at its end.
fn getMemberQuad(row: u32, count: u32, first: u32, steps: vec4u) -> MemberQuad {
  let indices = min(min(first + steps, first + steps - count), vec4u(count - 1u));
  return MemberQuad(getMemberPositions(row, indices), indices, vec4u(steps < vec4u(count)));
}

// Four bits for each bin.
fn binDistances(source: u32, position: vec3f, quad: MemberQuad) -> vec2u {
  let lengths = sqrt(getSquaredLengths(computeOffsets(position, quad.positions)));
  let bins = vec4u(roundToIntegers(floor(min(lengths * (8.0 / radius), vec4f(15.0)))));
  let votes = select(quad.present, vec4u(), quad.indices == vec4u(source)) << (4u * bins % 32u);
  let far = select(vec4u(), votes, bins >= vec4u(8u));
  return vec2u(dot(votes - far, vec4u(1u)), dot(far, vec4u(1u)));
}

// From four bits for each bin to eight: bins 0, 2, 4, 6 in x, 8, 10, 12, 14 in y, and the odd ones in z and w.
fn widenCounts(votes: vec2u) -> vec4u {
  return vec4u(votes, votes >> vec2u(4u)) & vec4u(0x0f0f0f0fu);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread);
  if (row >= rowCount) { return; }
  let count = getMemberCount(row);
  if (count < 2u) { return; }

  // Sixteen bits for each bin, which hold the pairs of 4,000 members: the even bytes of `widenCounts`, and the odd ones.
  var evens = vec4u();
  var odds = vec4u();
  let blocks = (count + BLOCK - 1u) / BLOCK;
  let iterationCount = select(1u, (count + TARGET_COUNT - 1u) / TARGET_COUNT, count <= ALL_PAIRS_UP_TO);
  for (var block = 0u; block < blocks; block++) {
    let begin = BLOCK * block;
    let end = min(begin + BLOCK, count);
    let firstTarget = min(begin + count / 2u, begin + count / 2u - count);
    for (var iteration = 0u; iteration < iterationCount; iteration++) {
      let steps = TARGET_COUNT * iteration + vec4u(0u, 1u, 2u, 3u);
      let a = getMemberQuad(row, count, firstTarget, steps);
      let b = getMemberQuad(row, count, firstTarget, steps + 4u);
      let c = getMemberQuad(row, count, firstTarget, steps + 8u);
      let d = getMemberQuad(row, count, firstTarget, steps + 12u);
      for (var left = end - begin; left > 0u; left--) {
        let source = end - left;
        let sourcePosition = getMemberPosition(row, source);
        let bytes = widenCounts(binDistances(source, sourcePosition, a) + binDistances(source, sourcePosition, b)) + widenCounts(binDistances(source, sourcePosition, c) + binDistances(source, sourcePosition, d));
        evens += bytes & vec4u(0x00ff00ffu);
        odds += (bytes >> vec4u(8u)) & vec4u(0x00ff00ffu);
      }
    }
  }

  let near = vec4u(evens.xz, odds.xz);
  let far = vec4u(evens.yw, odds.yw);
  let pairs = mat4x4f(vec4f(near & vec4u(0xffffu)), vec4f(near >> vec4u(16u)), vec4f(far & vec4u(0xffffu)), vec4f(far >> vec4u(16u)));
  let total = dot(pairs * vec4f(1.0), vec4f(1.0));
  rows[row] = array(pairs[0] / total, pairs[1] / total, pairs[2] / total, pairs[3] / total);
  described[row] = 1u;
}
