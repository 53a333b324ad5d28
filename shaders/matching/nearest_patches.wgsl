// Each query patch's nearest patch in a pool, found twice in one pass: by all its values, and by its colours alone.
// A workgroup compares 32 or 128 samples of one query with one chunk of the pool.

import package::gpu::slice::getGroupIndex;
import package::matching::patch::{countSamples, MAX_POOL, MAX_SAMPLES, Patch};

// Without shape, the mean colour needs a larger weight.
const TINT_WEIGHT = 6.0;
// Closer patches of one cloud are similar only because they cover the same points.
const MIN_SEPARATION = 0.02;

// Whether a thread holds four query patches or one. A software adapter pays more to load a patch than to compare it.
override HOLD_FOUR: bool;
override CHUNK: u32;
override USE_COLOR: bool;
// Whether `pool` is `samples`, and each query is compared with itself.
override IS_SELF_SEARCH: bool;

// The rows of `pool` that the search `index` compares its query with.
struct Search { index: u32, poolStart: u32, poolSize: u32 }

var<storage> samples: array<Patch>;
var<storage> pool: array<Patch>;
// The query of each search.
var<storage> searchQueries: array<u32>;
// Grouped by dispatch.
var<storage> searches: array<Search>;
// Squared distances tagged with their row. They are inverted, so that the zeros of a new buffer mean no match.
var<storage, read_write> nearest: array<atomic<u32>>;
var<storage, read_write> nearestByColor: array<atomic<u32>>;
var<uniform> firstSearch: u32;
// Of the largest pool.
var<uniform> chunkCount: u32;

fn computeSquaredDistance(a: vec4f, b: vec4f) -> f32 {
  return dot(a - b, a - b);
}

fn encodeMatch(squared: f32, row: u32) -> u32 {
  return ~((bitcast<u32>(squared) & ~(MAX_POOL - 1u)) | row);
}

fn comparePatches(a: Patch, b: Patch, row: u32) -> vec2u {
  let shape =
    computeSquaredDistance(a.shape[0], b.shape[0]) + computeSquaredDistance(a.shape[1], b.shape[1]) + computeSquaredDistance(a.shape[2], b.shape[2]);
  var distances = vec2f(shape);
  if (USE_COLOR) {
    let tint = computeSquaredDistance(a.tint, b.tint);
    let texture =
      computeSquaredDistance(a.texture[0], b.texture[0]) + computeSquaredDistance(a.texture[1], b.texture[1]) +
      computeSquaredDistance(a.texture[2], b.texture[2]) + computeSquaredDistance(a.texture[3], b.texture[3]) +
      computeSquaredDistance(a.texture[4], b.texture[4]) + computeSquaredDistance(a.texture[5], b.texture[5]) +
      computeSquaredDistance(a.texture[6], b.texture[6]) + computeSquaredDistance(a.texture[7], b.texture[7]);
    distances = texture + vec2f(tint + shape, TINT_WEIGHT * tint);
  }
  let isAllowed = !IS_SELF_SEARCH || computeSquaredDistance(a.position, b.position) >= MIN_SEPARATION * MIN_SEPARATION;
  return select(vec2u(), vec2u(encodeMatch(distances.x, row), encodeMatch(distances.y, row)), isAllowed);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let tileSize = select(32u, 128u, HOLD_FOUR);
  let tile = getGroupIndex(group) / chunkCount;
  let chunk = getGroupIndex(group) % chunkCount;
  let search = searches[firstSearch + tile * tileSize / MAX_SAMPLES];
  let query = searchQueries[search.index];
  let firstSample = tile * tileSize % MAX_SAMPLES;
  let end = min(select(search.poolSize, countSamples(query), IS_SELF_SEARCH), (chunk + 1u) * CHUNK);
  if (firstSample >= countSamples(query) || chunk * CHUNK >= end) { return; }

  let poolStart = select(search.poolStart, query * MAX_SAMPLES, IS_SELF_SEARCH);
  let indices = firstSample + thread.x + u32(HOLD_FOUR) * vec4u(0u, 32u, 64u, 96u);
  let rows = query * MAX_SAMPLES + indices;
  let cached = array(samples[rows.x], samples[rows.y], samples[rows.z], samples[rows.w]);
  var best = array<vec2u, 4>();
  for (var left = end - chunk * CHUNK; left > 0u; left--) {
    let row = end - left;
    let other = pool[poolStart + row];
    best[0] = max(best[0], comparePatches(cached[0], other, row));
    if (!HOLD_FOUR) { continue; }
    best[1] = max(best[1], comparePatches(cached[1], other, row));
    best[2] = max(best[2], comparePatches(cached[2], other, row));
    best[3] = max(best[3], comparePatches(cached[3], other, row));
  }
  for (var k = 0u; k < 4u; k++) {
    if (k > 0u && !HOLD_FOUR) { break; }
    atomicMax(&nearest[search.index * MAX_SAMPLES + indices[k]], best[k].x);
    atomicMax(&nearestByColor[search.index * MAX_SAMPLES + indices[k]], best[k].y);
  }
}
