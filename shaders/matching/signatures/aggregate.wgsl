// One thread for each frame and word sums the residuals of the frame's rows that are nearest to that word.

import package::gpu::slice::getThreadIndex;
import package::matching::signatures::entry::{GAIN, QUADS, VOCABULARY_COUNT, wordCount};

var<storage> rows: array<array<vec4f, QUADS>>;
var<storage> centres: array<array<vec4f, QUADS>>;
// For each frame, x is its set of `rows`.
var<storage> pairs: array<vec2u>;
var<storage> sortedIndices: array<u32>;
var<storage> bucketStarts: array<u32>;
var<storage, read_write> entries: array<array<u32, QUADS + 2u>>;
var<storage, read_write> entryCounts: array<atomic<u32>>;
var<uniform> bucketCount: u32;
var<uniform> capacity: u32;
var<uniform> vocabulary: u32;
var<uniform> vocabularySize: u32;
var<uniform> firstWord: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let bucket = getThreadIndex(thread);
  if (bucket >= bucketCount || bucketStarts[bucket] == bucketStarts[bucket + 1u]) { return; }
  let frame = bucket / vocabularySize;
  let word = bucket % vocabularySize;
  var total: array<vec4f, QUADS>;
  for (var i = bucketStarts[bucket]; i < bucketStarts[bucket + 1u]; i++) {
    let row = pairs[frame].x * capacity + sortedIndices[i] - frame * capacity;
    for (var quad = 0u; quad < QUADS; quad++) { total[quad] += rows[row][quad] - centres[word][quad]; }
  }
  // The initial value keeps a residual that is only rounding error from being normalised.
  var squares = 1e-6;
  for (var quad = 0u; quad < QUADS; quad++) { squares += dot(total[quad], total[quad]); }
  let entry = frame * wordCount + firstWord + word;
  for (var quad = 0u; quad < QUADS; quad++) {
    entries[entry][quad] = pack4x8snorm(GAIN * total[quad] * inverseSqrt(squares));
  }
  entries[entry][QUADS] = firstWord + word;
  entries[entry][QUADS + 1u] = 1u;
  atomicAdd(&entryCounts[VOCABULARY_COUNT * frame + vocabulary], 1u);
}
