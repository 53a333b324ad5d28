// The three angles of a pair, binned by comparing squares: no root, division or arctangent.

import package::features::pfhrgb::bundle::Member;
import package::features::pfhrgb::histogram::Bins;

// SwiftShader shifts lane by lane, and takes a dozen instructions to select.
override PUSH_FLOATS: bool;

const COS_36_SQUARED = 0.6545084972;
const COS_108_SQUARED = 0.0954915028;

// One bit for each pair so far, forwards in x and backwards in y: on which side of the middle bin a feature
// lies, and whether it is within the first and the second edge on that side.
struct Signs { positive: vec2u, withinFirstEdge: vec2u, withinSecondEdge: vec2u }

struct ShapeSigns {
  theta: Signs,
  alpha: Signs,
  phi: Signs,
  // The pair's offset lies along the source's normal, or is zero.
  degenerate: vec2u,
}

struct ShapeBins { theta: Bins, alpha: Bins, phi: Bins }

// The bits of 128.0, which sixteen pushes as a float make 2²³. Either way they end up in the low half.
const EMPTY = vec2u(0x43000000u);
const NO_SIGNS = ShapeSigns(Signs(EMPTY, EMPTY, EMPTY), Signs(EMPTY, EMPTY, EMPTY), Signs(EMPTY, EMPTY, EMPTY), EMPTY);

// Appends whether a ≤ b.
fn pushBit(bits: vec2u, a: vec2f, b: vec2f) -> vec2u {
  if (PUSH_FLOATS) { return bitcast<vec2u>(bitcast<vec2f>(bits) + bitcast<vec2f>(bits) + step(a, b)); }
  return bits + bits - select(vec2u(), vec2u(~0u), a <= b);
}

// The edges of a cosine's five bins are ±1/5 and ±3/5. The cosine is `scaled / sqrt(scale)`.
fn pushCosine(signs: Signs, scaled: vec2f, scale: vec2f) -> Signs {
  let square = scaled * scaled;
  return Signs(
    pushBit(signs.positive, vec2f(), scaled),
    pushBit(signs.withinFirstEdge, square, 0.04 * scale),
    pushBit(signs.withinSecondEdge, square, 0.36 * scale),
  );
}

fn pushPair(signs: ShapeSigns, source: Member, other: Member) -> ShapeSigns {
  let d = other.position - source.position;
  let length2 = dot(d, d);
  let c = dot(source.normal, other.normal);
  let triple = dot(cross(d, source.normal), other.normal);
  // The offset along the normal of the pair's first point, in each direction.
  let along = vec2f(dot(source.normal, d), -dot(other.normal, d));
  let across2 = length2 - along * along;
  // Theta is atan2(y, c · sqrt(across2)).
  let y = -along.yx - along * c;
  let x2 = (c * abs(c)) * across2;
  let radius2 = y * y + abs(x2);
  let theta = Signs(
    pushBit(signs.theta.positive, vec2f(), y),
    pushBit(signs.theta.withinFirstEdge, COS_36_SQUARED * radius2, x2),
    pushBit(signs.theta.withinSecondEdge, -COS_108_SQUARED * radius2, x2),
  );
  return ShapeSigns(
    theta,
    pushCosine(signs.alpha, vec2f(triple), across2),
    pushCosine(signs.phi, along, vec2f(length2)),
    pushBit(signs.degenerate, across2, vec2f()),
  );
}

fn joinHalves(first: vec2u, second: vec2u) -> vec2u {
  return 65536u * first + (second & vec2u(0xffffu));
}

// A degenerate pair goes in the middle bin of all three features.
fn computeFeatureBins(first: Signs, second: Signs, degenerate: vec2u) -> Bins {
  let positive = joinHalves(first.positive, second.positive);
  let middle = joinHalves(first.withinFirstEdge, second.withinFirstEdge) | degenerate;
  let withinSecondEdge = joinHalves(first.withinSecondEdge, second.withinSecondEdge);
  let inner = ~middle & withinSecondEdge;
  let outer = ~middle & ~withinSecondEdge;
  return Bins(outer & ~positive, inner & ~positive, middle, inner & positive, outer & positive);
}

// The bins of 32 pairs, from the signs of the first and the second sixteen.
fn computeShapeBins(first: ShapeSigns, second: ShapeSigns) -> ShapeBins {
  let degenerate = joinHalves(first.degenerate, second.degenerate);
  return ShapeBins(
    computeFeatureBins(first.theta, second.theta, degenerate),
    computeFeatureBins(first.alpha, second.alpha, degenerate),
    computeFeatureBins(first.phi, second.phi, degenerate),
  );
}
