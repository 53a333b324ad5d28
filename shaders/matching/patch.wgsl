// As features/patches/rings.wgsl writes it, in vectors.
struct Patch { position: vec4f, tint: vec4f, texture: array<vec4f, 8>, shape: array<vec4f, 3> }

// The rows that each query has in a buffer of samples, and that each search has in `nearest`.
const MAX_SAMPLES = 256u;
// The low bits of a squared distance in `nearest` hold the pool's row.
const MAX_POOL = 4096u;

fn getMatchRow(encoded: u32) -> u32 {
  return ~encoded & (MAX_POOL - 1u);
}

var<storage> patchCounts: array<u32>;
var<uniform> sampleLimit: u32;

fn countSamples(query: u32) -> u32 {
  return min(patchCounts[query], sampleLimit);
}
