import package::gpu::slice::getThreadIndex;

var<storage> similarities: array<f32>;
var<storage> aOffsets: array<u32>;
var<storage> bOffsets: array<u32>;
var<storage> weights: array<f32>;
var<storage, read_write> distances: array<f32>;
var<uniform> aSetCount: u32;
var<uniform> bSetCount: u32;
var<uniform> normalise: u32;
var<uniform> outputStart: u32;
var<uniform> outputStride: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let a = getThreadIndex(thread) / bSetCount;
  let b = getThreadIndex(thread) % bSetCount;
  if (a >= aSetCount) { return; }
  var similarity = 0.0;
  for (var row = aOffsets[a]; row < aOffsets[a + 1u]; row++) { similarity += similarities[row * bSetCount + b]; }
  // A set matches itself entirely at the finest level.
  let selfSimilarity = weights[0] * sqrt(f32(aOffsets[a + 1u] - aOffsets[a]) * f32(bOffsets[b + 1u] - bOffsets[b]));
  distances[outputStart + a * outputStride + b] = select(-similarity, max(0.0, 1.0 - similarity / selfSimilarity), normalise == 1u);
}
