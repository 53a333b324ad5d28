// One workgroup for each query and view computes the selective match kernels of their two signatures, and the dot
// product of their colour histograms. A view's are sparse, and a query's are dense.

import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;
import package::matching::signatures::entry::{Entry, GAIN, wordCount};

struct Bin { index: u32, value: f32 }

var<storage> entries: array<Entry>;
var<storage> bins: array<Bin>;
// Where each view's first signature, second signature and bins start.
var<storage> viewStarts: array<vec3u>;
var<storage> queryEntries: array<Entry>;
var<storage> queryHistograms: array<f32>;
var<storage, read_write> similarities: array<vec3f>;
var<uniform> binCount: u32;
var<uniform> viewCount: u32;
var<uniform> outputStart: u32;
var<uniform> outputStride: u32;

fn multiplyBytes(x: u32, y: u32) -> vec4f {
  return unpack4x8snorm(x) * unpack4x8snorm(y);
}

fn sumProducts(x: vec4u, y: vec4u) -> vec4f {
  return multiplyBytes(x.x, y.x) + multiplyBytes(x.y, y.y) + multiplyBytes(x.z, y.z) + multiplyBytes(x.w, y.w);
}

fn computeCosine(x: Entry, y: Entry) -> f32 {
  let sums = sumProducts(x.a, y.a) + sumProducts(x.b, y.b) + sumProducts(x.c, y.c) + sumProducts(x.d, y.d)
    + multiplyBytes(x.e.x, y.e.x) + multiplyBytes(x.e.y, y.e.y);
  return dot(sums, vec4f(1.0 / (GAIN * GAIN)));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let query = getGroupIndex(group) / viewCount;
  let view = getGroupIndex(group) % viewCount;
  let begin = viewStarts[view];
  let end = viewStarts[view + 1u];
  var sums = vec4f();
  for (var i = begin.x + lane; i < end.x; i += LANES) {
    let queryEntry = query * wordCount + entries[i].word;
    if (queryEntries[queryEntry].isPresent != 0u) {
      let cosine = max(0.0, computeCosine(entries[i], queryEntries[queryEntry]));
      sums += cosine * cosine * cosine * vec4f(f32(i < begin.y), f32(i >= begin.y), 0.0, 0.0);
    }
  }
  for (var i = begin.z + lane; i < end.z; i += LANES) {
    sums.z += bins[i].value * queryHistograms[query * binCount + bins[i].index];
  }
  sums = sumOverLanes(lane, sums);
  if (lane == 0u) { similarities[outputStart + query * outputStride + view] = sums.xyz; }
}
