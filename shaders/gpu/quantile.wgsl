// Exact quantiles by radix selection, over a workgroup of 32 threads. Every thread must call `findQuantile`.

import package::gpu::reduce::{LANES, NONE, sumOverLanes};

// From `encodeKey`, or NONE for a value to skip. Thread `lane` reads keys `first + lane + n * LANES` only, so no barrier
// is needed if it also wrote them.
var<storage, read_write> keys: array<u32>;

// Keys sort as their floats do.
fn encodeKey(value: f32) -> u32 {
  let bits = bitcast<u32>(value);
  return select(~bits, bits | 0x80000000u, bits < 0x80000000u);
}

fn decodeKey(key: u32) -> f32 {
  return bitcast<f32>(select(key & 0x7fffffffu, ~key, key < 0x80000000u));
}

// The value of rank `round(fraction * (n - 1))` among the n keys that are not NONE, or 0 if there are none.
fn findQuantile(lane: u32, first: u32, count: u32, fraction: f32) -> f32 {
  var key = 0u;
  var below = vec4f();
  for (var shift = 32u; shift > 0u; shift -= 2u) {
    let bounds = vec4u(key + (vec3u(1u, 2u, 3u) << vec3u(shift - 2u)), NONE);
    below = vec4f();
    for (var i = lane; i < count; i += LANES) { below += select(vec4f(), vec4f(1.0), vec4u(keys[first + i]) < bounds); }
    below = sumOverLanes(lane, below);
    let rank = floor(fraction * (below.w - 1.0) + 0.5);
    key += dot(vec3u(below.xyz <= vec3f(rank)), vec3u(1u)) << (shift - 2u);
  }
  return decodeKey(select(key, encodeKey(0.0), below.w == 0.0));
}
