// A 5 × 5 × 5 histogram that takes 32 samples at a time, as bit masks, and stays in registers.
// It is written out by name because software adapters put an indexed array in memory, lane by lane.

// Which of 32 pairs fall in each bin of one feature: forwards in x, backwards in y.
struct Bins { a: vec2u, b: vec2u, c: vec2u, d: vec2u, e: vec2u }

// Each counter holds a shape bin in its low half and the colour bin of the same number in its high half.
struct Row { a: u32, b: u32, c: u32, d: u32, e: u32 }
struct Slab { a: Row, b: Row, c: Row, d: Row, e: Row }
struct Histogram { a: Slab, b: Slab, c: Slab, d: Slab, e: Slab }

// A shape feature in x and y, beside a colour channel in z and w.
struct Masks { a: vec4u, b: vec4u, c: vec4u, d: vec4u, e: vec4u }

fn joinBins(shape: Bins, color: Bins) -> Masks {
  return Masks(
    vec4u(shape.a, color.a),
    vec4u(shape.b, color.b),
    vec4u(shape.c, color.c),
    vec4u(shape.d, color.d),
    vec4u(shape.e, color.e),
  );
}

// Only a colour channel's bins c and e can hold both directions of a pair. So once a cell has any other, the
// directions are disjoint, and one count serves both.
fn countSamples(samples: vec4u, isDisjoint: bool) -> u32 {
  var colors = countOneBits(samples.z | samples.w);
  if (!isDisjoint) { colors += countOneBits(samples.z & samples.w); }
  return countOneBits(samples.x) + countOneBits(samples.y) + colors * 65536u;
}

fn addRow(row: Row, first: Masks, mask: vec4u, isDisjoint: bool) -> Row {
  return Row(
    row.a + countSamples(first.a & mask, true),
    row.b + countSamples(first.b & mask, true),
    row.c + countSamples(first.c & mask, isDisjoint),
    row.d + countSamples(first.d & mask, true),
    row.e + countSamples(first.e & mask, isDisjoint),
  );
}

fn addSlab(slab: Slab, first: Masks, second: Masks, mask: vec4u, isDisjoint: bool) -> Slab {
  return Slab(
    addRow(slab.a, first, second.a & mask, true),
    addRow(slab.b, first, second.b & mask, true),
    addRow(slab.c, first, second.c & mask, isDisjoint),
    addRow(slab.d, first, second.d & mask, true),
    addRow(slab.e, first, second.e & mask, isDisjoint),
  );
}

// Adds the samples in `mask`. The first feature varies fastest in the descriptor.
fn addSamples(histogram: Histogram, first: Masks, second: Masks, third: Masks, mask: u32) -> Histogram {
  return Histogram(
    addSlab(histogram.a, first, second, third.a & vec4u(mask), true),
    addSlab(histogram.b, first, second, third.b & vec4u(mask), true),
    addSlab(histogram.c, first, second, third.c & vec4u(mask), false),
    addSlab(histogram.d, first, second, third.d & vec4u(mask), true),
    addSlab(histogram.e, first, second, third.e & vec4u(mask), false),
  );
}
