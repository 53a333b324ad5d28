// A task pairs one chunk with each of a range of others. For each, a thread pairs one point of the source chunk
// with all the points of the target chunk, in both directions.

import package::features::pfhrgb::bundle::{BUNDLE, Member, Planes};
import package::features::pfhrgb::color_bins::{computeBinEdges, computeColorBins};
import package::features::pfhrgb::histogram::{addSamples, Histogram, joinBins, Row, Slab};
import package::features::pfhrgb::shape_bins::{computeShapeBins, NO_SIGNS, pushPair, ShapeSigns};
import package::geometry::batch::isNormal;
import package::gpu::slice::getGroupIndex;

// Whether the one chunk is the target, and is read only once. That takes over 200 registers, but SwiftShader pays as
// much for reading a point as for binning a pair.
override HOLD_TARGETS: bool;

struct Task {
  chunk: u32,
  firstOther: u32,
  endOther: u32,
  // The bundle, times 16, plus one bit for each of its keypoints that these pairs count for.
  keypointSet: u32,
}

alias MemberQuad = array<Member, 4>;
alias HalfChunk = array<MemberQuad, 4>;

var<storage> tasks: array<Task>;
var<storage> members: array<array<HalfChunk, 2>>;
var<storage> planes: array<Planes>;
// For each slot of each bundle: 250 counts, as low and high words.
var<storage, read_write> counts: array<array<array<atomic<u32>, 2>, 250>>;

// The sum of the threads' histograms.
var<workgroup> groupCounts: array<atomic<u32>, 125>;

// Unrolled, since a loop iteration costs a software adapter almost as much as a pair.
fn pushFourPairs(signs: ShapeSigns, source: Member, quad: MemberQuad) -> ShapeSigns {
  return pushPair(pushPair(pushPair(pushPair(signs, source, quad[0]), source, quad[1]), source, quad[2]), source, quad[3]);
}

fn pushSixteenPairs(source: Member, cached: HalfChunk, chunk: u32, half: u32) -> ShapeSigns {
  if (HOLD_TARGETS) {
    return pushFourPairs(pushFourPairs(pushFourPairs(pushFourPairs(NO_SIGNS, source, cached[0]), source, cached[1]), source, cached[2]), source, cached[3]);
  }
  var signs = NO_SIGNS;
  for (var i = 0u; i < 4u; i++) { signs = pushFourPairs(signs, source, members[chunk][half][i]); }
  return signs;
}

fn reduceCount(pairs: u32, bin: u32) {
  if (pairs != 0u) { atomicAdd(&groupCounts[bin], pairs); }
}

fn reduceRow(row: Row, bin: u32) {
  reduceCount(row.a, bin);
  reduceCount(row.b, bin + 1u);
  reduceCount(row.c, bin + 2u);
  reduceCount(row.d, bin + 3u);
  reduceCount(row.e, bin + 4u);
}

fn reduceSlab(slab: Slab, bin: u32) {
  reduceRow(slab.a, bin);
  reduceRow(slab.b, bin + 5u);
  reduceRow(slab.c, bin + 10u);
  reduceRow(slab.d, bin + 15u);
  reduceRow(slab.e, bin + 20u);
}

fn addToKeypoints(keypointSet: u32, bin: u32, pairs: u32) {
  if (pairs == 0u) { return; }
  for (var rest = keypointSet % 16u; rest != 0u; rest &= rest - 1u) {
    let count = &counts[keypointSet / 16u * BUNDLE + firstTrailingBit(rest)][bin];
    if (atomicAdd(&count[0], pairs) > ~pairs) { atomicAdd(&count[1], 1u); }
  }
}

fn getMember(chunk: u32, lane: u32) -> Member {
  return members[chunk][lane / 16u][lane / 4u % 4u][lane % 4u];
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let task = tasks[getGroupIndex(group)];
  let cached = members[task.chunk];
  let cachedColors = planes[task.chunk];
  let later = 0x7fffffffu >> lane;
  var source = getMember(task.chunk, lane);

  var histogram: Histogram;
  for (var other = task.firstOther; other < task.endOther; other++) {
    var colors = cachedColors;
    if (HOLD_TARGETS) { source = getMember(other, lane); } else { colors = planes[other]; }
    let shape = computeShapeBins(pushSixteenPairs(source, cached[0], other, 0u), pushSixteenPairs(source, cached[1], other, 1u));
    // Within its own chunk, a point is paired only with those after it.
    let uncounted = select(~0u, later, other == task.chunk);
    histogram = addSamples(
      histogram,
      joinBins(shape.theta, computeColorBins(computeBinEdges(source.color & 255u), colors.channels[0])),
      joinBins(shape.alpha, computeColorBins(computeBinEdges((source.color >> 8u) & 255u), colors.channels[1])),
      joinBins(shape.phi, computeColorBins(computeBinEdges(source.color >> 16u), colors.channels[2])),
      select(0u, colors.present & uncounted, isNormal(source.normal)),
    );
  }

  reduceSlab(histogram.a, 0u);
  reduceSlab(histogram.b, 25u);
  reduceSlab(histogram.c, 50u);
  reduceSlab(histogram.d, 75u);
  reduceSlab(histogram.e, 100u);
  workgroupBarrier();
  for (var bin = lane; bin < 125u; bin += 32u) {
    let both = atomicLoad(&groupCounts[bin]);
    addToKeypoints(task.keypointSet, bin, both & 0xffffu);
    addToKeypoints(task.keypointSet, 125u + bin, both >> 16u);
  }
}
