// Each thread samples three correspondences and scores their pose. The second and third are sampled only from those that
// keep their distances to the earlier ones, so a few hundred hypotheses suffice for inlier ratios of a few percent.

import package::geometry::alignment::correspondences::{computeRelativeError, computeTriplePose, Correspondence, correspondences, Hypothesis, hypothesisCount, pairStarts};
import package::geometry::batch::getSquaredLength;
import package::gpu::random::getRandomBits;
import package::gpu::reduce::{LANES, NONE};
import package::gpu::slice::getGroupIndex;

var<storage, read_write> hypotheses: array<Hypothesis>;
var<uniform> seed: u32;

fn isRigid(a: Correspondence, b: Correspondence) -> bool {
  let lengths = vec2f(distance(a.view, b.view), distance(a.query, b.query));
  let tolerance = max(a.tolerance, b.tolerance);
  return (abs(lengths.x - lengths.y) < tolerance) & (min(lengths.x, lengths.y) > 2.0 * tolerance);
}

// Whether `c` lies off the line through the others, on both sides.
fn spansPlane(a: Correspondence, b: Correspondence, c: Correspondence) -> bool {
  let areas = vec2f(
    getSquaredLength(cross(b.view - a.view, c.view - a.view)),
    getSquaredLength(cross(b.query - a.query, c.query - a.query)),
  );
  return min(areas.x, areas.y) > getSquaredLength(b.view - a.view) * c.tolerance * c.tolerance;
}

// The compatible correspondence with the highest random priority. All threads read the same one at once.
fn sampleNext(begin: u32, end: u32, a: Correspondence, b: Correspondence, third: bool, stride: u32) -> u32 {
  var sampled = NONE;
  var highest = 0u;
  var priority = stride * stride;
  for (var left = end - begin; left > 0u; left--) {
    let i = end - left;
    let c = correspondences[i];
    priority += stride;
    var isSelected = (priority >= highest) & isRigid(a, c);
    if (third) { isSelected &= isRigid(b, c) & spansPlane(a, b, c); }
    sampled = select(sampled, i, isSelected);
    highest = select(highest, priority, isSelected);
  }
  return sampled;
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pair = getGroupIndex(group) * LANES / hypothesisCount;
  let hypothesis = getGroupIndex(group) * LANES % hypothesisCount + lane;
  let begin = pairStarts[pair];
  let end = pairStarts[pair + 1u];
  if (end < begin + 3u) { return; }

  let first = begin + hypothesis * (end - begin) / hypothesisCount;
  let a = correspondences[first];
  let second = sampleNext(begin, end, a, a, false, getRandomBits(seed, 2u * hypothesis));
  let third = sampleNext(begin, end, a, correspondences[min(second, end - 1u)], true, getRandomBits(seed, 2u * hypothesis + 1u));
  if (max(second, third) == NONE) { return; }

  let triple = vec3u(first, second, third);
  let pose = computeTriplePose(triple);
  var score = 0.0;
  for (var left = end - begin; left > 0u; left--) { score += max(0.0, 1.0 - computeRelativeError(pose, correspondences[end - left])); }
  hypotheses[pair * hypothesisCount + hypothesis] = Hypothesis(triple, score);
}
