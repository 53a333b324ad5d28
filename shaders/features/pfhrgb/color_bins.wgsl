// The ratio bins of one colour byte against 32 others at once. For a given byte, a bin is a few intervals
// of the other byte, and an interval's edge is one comparison of bit planes.

import package::features::pfhrgb::histogram::Bins;

alias Channel = array<vec4u, 2>;

// Where the bins of a byte s end, as values of the other byte t.
struct Edges { low: vec4u, high: vec4u }

fn compareBit(greater: vec4u, plane: u32, limits: vec4u, bit: u32) -> vec4u {
  return select(greater & vec4u(plane), greater | vec4u(plane), (limits & vec4u(bit)) == vec4u());
}

fn compareNibble(greater: vec4u, planes: vec4u, limits: vec4u, bits: vec4u) -> vec4u {
  let low = compareBit(compareBit(greater, planes.x, limits, bits.x), planes.y, limits, bits.y);
  return compareBit(compareBit(low, planes.z, limits, bits.z), planes.w, limits, bits.w);
}

// Which of the 32 bytes exceed each limit, or, where `orEqual` is all ones, reach it.
fn compareBytes(channel: Channel, limits: vec4u, orEqual: vec4u) -> vec4u {
  let low = compareNibble(orEqual, channel[0], limits, vec4u(1u, 2u, 4u, 8u));
  return compareNibble(low, channel[1], limits, vec4u(16u, 32u, 64u, 128u));
}

fn computeBinEdges(s: u32) -> Edges {
  let low = vec4u(s / 5u, (s + 4u) / 5u, (3u * s + 4u) / 5u, s);
  return Edges(low, min(vec4u(s, 5u * s / 3u, 5u * s, max(5u * s, 1u) - 1u), vec4u(255u)));
}

fn computeColorBins(s: Edges, t: Channel) -> Bins {
  // 5t > s, 5t ≥ s, 5t ≥ 3s, t ≥ s; then t > s, 3t > 5s, t > 5s, t ≥ 5s.
  let low = compareBytes(t, s.low, vec4u(0u, ~0u, ~0u, ~0u));
  let high = compareBytes(t, s.high, vec4u());
  let bits = t[0] | t[1];
  let nonZero = bits.x | bits.y | bits.z | bits.w;

  // Forwards the ratio is s / t, and a zero t counts as equal. Backwards, a zero s does.
  let unequal = vec2u(nonZero, select(0u, ~0u, s.low.w > 0u));
  return Bins(
    vec2u(low.z & ~low.w, high.x & ~high.y) & unequal,
    vec2u(low.x & ~low.z, high.y & ~high.w) & unequal,
    vec2u(~low.x | high.z, ~low.y | high.w) & unequal,
    vec2u(high.y & ~high.z, low.y & ~low.z) & unequal,
    vec2u(low.w & ~high.y, low.z & ~high.x) | ~unequal,
  );
}
