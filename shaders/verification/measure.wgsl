// One workgroup for each hypothesis compares its template with the scan: depth, outline, colour and print.

import package::geometry::alignment::pose::{inverseTransformPoint, transformPoint};
import package::gpu::angle::getPolarAngle;
import package::gpu::integer::roundToIndex;
import package::gpu::reduce::{findMinimumOverLanes, IndexedCost, LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;
import package::verification::color::{COLOR_WEIGHTS, computeAppearance, packAppearance, unpackAppearance};
import package::verification::color_frequency::{computeColorFrequency, seedCount, seeds};
import package::verification::observation::{computeEdge, observePoint, observeRim, MIN_FACING};
import package::verification::hypothesis::findBestStart;
import package::verification::lens::{computeRay, computeTolerance, getPixelIndex, isInside, project};
import package::verification::surfel::surfels;
import package::verification::templates::{computeDepthGap, getColorWeight, MAX_POINTS, templates};

// A cut-out scan holds one whole thing and nothing else.
override CUT_OUT: bool;
// Whether poses of one thing are compared, which needs `conflict` but not the palette or the context.
override POSES_ONLY: bool;

// Normals within 53° of each other may belong to one surface.
const MIN_COSINE = 0.6;
// The variance of appearance on a plain surface.
const COLOR_NOISE = 0.0016;
// In radians.
const HUE_STEP = 0.08;
// So many bits fit a float.
const MASK_POINTS = 24u;
// So many points stand for all in the comparison of palettes.
const PALETTE_SIZE = 192u;
// Auto white balance leaves each channel within about this factor.
const MAX_GAIN = 1.25;

// Shares are of the template's points, and the other values are means over the compared points, unless noted.
struct Measurement {
  pose: mat4x4f,
  searchScore: f32,
  // The share that faces the camera. Of those: on the scan's surface; on pixels with a colour only; behind the surface;
  // before it; outside the image. The first two are compared in colour.
  facing: f32,
  confirmed: f32,
  presumed: f32,
  hidden: f32,
  contradicted: f32,
  outside: f32,
  squaredGap: f32,
  // The share of the rim at which the scan has an edge.
  outline: f32,
  // The correlation of the two appearances, each less its local mean.
  printCorrelation: f32,
  // The logarithm of their squared difference, in which brightness counts less, since shading stays with the lights.
  printError: f32,
  // The logarithm of the distance between a point's two appearances.
  colorError: f32,
  // The logarithm of the root mean square distance from each colour to the other side's nearest.
  paletteError: f32,
  // The change of hue in radians, times the saturation.
  hueShift: f32,
  // In a scene: how common the compared colours are elsewhere, and the label of most compared pixels.
  colorFrequency: f32,
  label: f32,
  // The share that the template covers of the scan, or in a scene of the pixels with that label.
  covered: f32,
  // The share of the things around the template that its sensor would have seen, and did not.
  conflict: f32,
  // A bit for each of the template's first `MASK_POINTS` points, set if it is confirmed.
  confirmedMask: f32,
}

var<uniform> keptCount: u32;
var<uniform> minScore: f32;
var<storage> scanWhites: mat2x3f;
var<storage, read_write> measurements: array<Measurement>;

// For each point, the scan's colour, or zero if it is not compared; and its appearance once the light is equalised.
var<workgroup> colors: array<u32, MAX_POINTS>;
var<workgroup> appearances: array<u32, MAX_POINTS>;
var<workgroup> hueVotes: array<atomic<u32>, LANES>;
var<workgroup> labelVotes: array<atomic<u32>, 256>;

var<private> lane: u32;
var<private> templateIndex: u32;
var<private> pointCount: u32;
var<private> result: Measurement;

// Every thread must call this, as it must every function below.
fn averageCompared(total: vec4f) -> vec4f {
  return sumOverLanes(lane, total) / max(1.0, (result.confirmed + result.presumed) * f32(pointCount));
}

fn measureDepth(tolerance: f32) {
  var states = vec4f();
  var others = vec4f();
  for (var i = lane; i < pointCount; i += LANES) {
    let observation = observePoint(result.pose, templateIndex, i);
    if (observation.facing <= MIN_FACING) { continue; }
    let hasDepth = observation.depth > 0.0;
    let confirmed = hasDepth && abs(observation.gap) < tolerance && observation.cosine > MIN_COSINE;
    let outside = !CUT_OUT && !isInside(project(observation.position));
    states += vec4f(1.0, f32(confirmed), f32(observation.colorOnly), f32(hasDepth && observation.gap < -tolerance));
    let bit = u32(confirmed && i < MASK_POINTS) << (i % 32u);
    others += vec4f(f32(hasDepth && observation.gap > tolerance), f32(outside), f32(confirmed) * observation.gap * observation.gap, f32(bit));
    if (confirmed || observation.colorOnly) { colors[i] = observation.color; }
    if (confirmed && !CUT_OUT) { atomicAdd(&labelVotes[observation.color >> 24u], 1u); }
  }
  states = sumOverLanes(lane, states);
  others = sumOverLanes(lane, others);
  let count = f32(max(pointCount, 1u));
  result.confirmedMask = others.w;
  result.facing = states.x / count;
  result.confirmed = states.y / count;
  result.presumed = states.z / count;
  result.hidden = states.w / count;
  result.contradicted = others.x / count;
  result.outside = others.y / count;
  result.squaredGap = others.z / max(states.y, 1.0);
}

fn measureOutline(tolerance: f32) {
  let rimCount = templates[templateIndex].rimCount;
  var total = 0.0;
  for (var i = lane; i < rimCount; i += LANES) {
    let inner = observeRim(result.pose, templateIndex, i, -0.005);
    let outer = observeRim(result.pose, templateIndex, i, 0.016);
    let isSeen = (CUT_OUT || isInside(project(outer.position))) && (inner.colorOnly || abs(inner.gap) < 1.5 * tolerance);
    total += f32(isSeen) * computeEdge(inner, outer, tolerance, getColorWeight(templateIndex));
  }
  result.outline = sumOverLanes(lane, vec4f(total)).x / f32(max(rimCount, 1u));
}

// The median change of hue, and the mean change of chroma, if the scan's colours are multiplied by `gain`. Each hue is
// weighted by its saturation. A median ignores the background that a mask caught.
fn compareHues(gain: vec3f) -> vec2f {
  atomicStore(&hueVotes[lane], 0u);
  workgroupBarrier();
  var total = vec4f();
  for (var i = lane; i < pointCount; i += LANES) {
    if (colors[i] == 0u) { continue; }
    let expected = templates[templateIndex].points[i].appearance.yz;
    let observed = computeAppearance(gain * unpack4x8unorm(colors[i]).rgb).yz;
    let angle = getPolarAngle(dot(expected, observed), expected.x * observed.y - expected.y * observed.x);
    let saturation = min(length(expected), length(observed));
    let bin = clamp(floor(angle / HUE_STEP) + f32(LANES / 2u), 0.0, f32(LANES - 1u));
    atomicAdd(&hueVotes[roundToIndex(bin)], roundToIndex(256.0 * saturation));
    total += vec4f(expected - observed, saturation, 0.0);
  }
  let mean = averageCompared(total);
  var weights = 0.0;
  for (var bin = 0u; bin < LANES; bin++) { weights += f32(atomicLoad(&hueVotes[bin])); }
  var remaining = 0.5 * weights;
  var median = -f32(LANES / 2u);
  for (var bin = 0u; bin < LANES; bin++) {
    let weight = f32(atomicLoad(&hueVotes[bin]));
    median += saturate(remaining / max(weight, 1e-3));
    remaining -= weight;
  }
  workgroupBarrier();
  return vec2f(abs(median) * HUE_STEP * mean.z, length(mean.xy));
}

// Equalises exposure, at most twofold, and white balance if the two frames' whites explain the change.
fn equaliseLight() {
  var total = vec4f();
  for (var i = lane; i < pointCount; i += LANES) {
    let pair = mat2x3f(unpack4x8unorm(templates[templateIndex].points[i].color).rgb, unpack4x8unorm(colors[i]).rgb);
    total += f32(colors[i] != 0u) * vec4f(vec3f(1.0) * pair, 0.0, 0.0);
  }
  let brightness = averageCompared(total).xy + 0.05;
  let exposure = clamp(brightness.x / brightness.y, 0.5, 2.0);
  let whites = templates[templateIndex].whites;
  let hasWhites = whites[0].x * scanWhites[0].x > 0.0;
  var gain = vec3f(exposure);
  var least = compareHues(gain);
  for (var i = 0; i < 2; i++) {
    let ratio = select(vec3f(1.0), whites[i] / max(scanWhites[i], vec3f(1e-6)), hasWhites);
    let mean = dot(ratio, vec3f(1.0 / 3.0));
    let candidate = exposure * ratio / mean;
    let change = compareHues(candidate);
    gain = select(gain, candidate, change.y < least.y);
    least = min(least, change);
  }
  result.hueShift = least.x;
  for (var i = lane; i < pointCount; i += LANES) {
    if (colors[i] != 0u) { appearances[i] = packAppearance(computeAppearance(gain * unpack4x8unorm(colors[i]).rgb)); }
  }
  workgroupBarrier();
}

// The template's and the scan's appearance at a compared point, each less its mean over the compared neighbours.
fn subtractLocalMeans(index: u32) -> mat2x3f {
  let own = mat2x3f(templates[templateIndex].points[index].appearance, unpackAppearance(appearances[index]));
  var total = own;
  var count = 1.0;
  for (var k = 0u; k < 16u; k++) {
    let other = (templates[templateIndex].points[index].neighbours[k / 2u] >> (16u * (k % 2u))) & 0xffffu;
    let word = appearances[other];
    let weight = f32(word != 0u && other != index);
    total += mat2x3f(templates[templateIndex].points[other].appearance, unpackAppearance(word)) * weight;
    count += weight;
  }
  return own - total * (1.0 / count);
}

fn measureColor() {
  var print = vec4f();
  var error = 0.0;
  for (var i = lane; i < pointCount; i += LANES) {
    if (appearances[i] == 0u) { continue; }
    let change = templates[templateIndex].points[i].appearance - unpackAppearance(appearances[i]);
    let detail = subtractLocalMeans(i);
    let residual = COLOR_WEIGHTS * (detail[0] - detail[1]);
    print += vec4f(dot(detail[0], detail[0]), dot(detail[1], detail[1]), dot(detail[0], detail[1]), dot(residual, residual));
    error += 0.5 * log(dot(change, change) + 0.0025);
  }
  print = averageCompared(print);
  result.printCorrelation = print.z * inverseSqrt((print.x + COLOR_NOISE) * (print.y + COLOR_NOISE));
  result.printError = log(print.w + 2.0 * COLOR_NOISE);
  result.colorError = averageCompared(vec4f(error)).x;
}

// Compares the two sets of colours whatever their positions, after a change of white balance that makes their means agree.
// It overwrites `appearances`.
fn measurePalette() {
  var expectedTotal = vec4f();
  var observedTotal = vec4f();
  for (var i = lane; i < pointCount; i += LANES) {
    expectedTotal += f32(colors[i] != 0u) * unpack4x8unorm(templates[templateIndex].points[i].color);
    observedTotal += unpack4x8unorm(colors[i]);
  }
  let ratio = (averageCompared(expectedTotal).rgb + 0.02) / (averageCompared(observedTotal).rgb + 0.02);
  let exposure = dot(ratio, vec3f(1.0 / 3.0));
  let gain = clamp(exposure, 0.5, 2.0) * clamp(ratio / exposure, vec3f(1.0 / MAX_GAIN), vec3f(MAX_GAIN));
  let count = min(PALETTE_SIZE, pointCount);
  for (var i = lane; i < count; i += LANES) {
    if (colors[i] != 0u) { appearances[i] = packAppearance(computeAppearance(gain * unpack4x8unorm(colors[i]).rgb)); }
  }
  workgroupBarrier();
  var total = vec4f();
  for (var i = lane; i < count; i += LANES) {
    let own = mat2x3f(templates[templateIndex].points[i].appearance, unpackAppearance(appearances[i]));
    var nearest = vec2f(9.0);
    for (var j = count; j > 0u; j--) {
      let word = appearances[j - 1u];
      let toObserved = COLOR_WEIGHTS * (own[0] - unpackAppearance(word));
      let toExpected = COLOR_WEIGHTS * (own[1] - templates[templateIndex].points[j - 1u].appearance);
      nearest = select(nearest, min(nearest, vec2f(dot(toObserved, toObserved), dot(toExpected, toExpected))), word != 0u);
    }
    total += f32(appearances[i] != 0u) * vec4f(nearest, 1.0, 0.0);
  }
  total = sumOverLanes(lane, total);
  result.paletteError = 0.5 * log((total.x + total.y + 1e-3) / (total.z + 1e-3) + 0.002);
}

fn measureCoverage(tolerance: f32) {
  var total = vec4f();
  for (var i = lane; i < seedCount; i += LANES) {
    if (seeds[i].position.z == 0.0 || (!CUT_OUT && f32(seeds[i].label) != result.label)) { continue; }
    let gap = computeDepthGap(templateIndex, inverseTransformPoint(result.pose, seeds[i].position));
    total += vec4f(1.0, f32(abs(gap) < 1.5 * tolerance), 0.0, 0.0);
  }
  total = sumOverLanes(lane, total);
  result.covered = total.y / max(total.x, 1.0);
}

fn measureConflict(tolerance: f32) {
  let centre = transformPoint(result.pose, vec3f());
  let maxDistance = 2.2 * templates[templateIndex].radius;
  var total = vec4f(1.0, 0.0, 0.0, 0.0);
  for (var row = 0u; row < LANES; row++) {
    let offset = maxDistance * (vec2f(vec2u(lane, row)) / 15.5 - 1.0);
    let pixel = round(project(centre + vec3f(offset, 0.0)));
    let surfel = surfels[getPixelIndex(pixel)];
    let position = computeRay(pixel) * surfel.depth;
    // In a scene, a pixel without a label is a table or a wall.
    if (surfel.depth == 0.0 || distance(position, centre) > maxDistance || !(CUT_OUT || (surfel.color >> 24u) > 1u)) { continue; }
    total += vec4f(1.0, f32(computeDepthGap(templateIndex, inverseTransformPoint(result.pose, position)) > 2.0 * tolerance), 0.0, 0.0);
  }
  total = sumOverLanes(lane, total);
  result.conflict = total.y / total.x;
}

fn measureContext() {
  var color = 0u;
  for (var i = lane; i < pointCount && color == 0u; i += LANES) { color = colors[i]; }
  let appearance = COLOR_WEIGHTS * computeAppearance(unpack4x8unorm(color).rgb);
  let frequency = computeColorFrequency(appearance, transformPoint(result.pose, vec3f()), 1.6 * templates[templateIndex].radius);
  let total = sumOverLanes(lane, f32(color != 0u) * vec4f(frequency, 1.0, 0.0, 0.0));
  result.colorFrequency = total.x / max(total.y, 1.0);
  // A segment wins over the unlabelled pixels unless those are four times as many.
  var best = IndexedCost(-0.25 * f32(atomicLoad(&labelVotes[1])), 1u);
  for (var label = 2u + lane; label < 256u; label += LANES) {
    let cost = -f32(atomicLoad(&labelVotes[label]));
    if (cost < best.cost) { best = IndexedCost(cost, label); }
  }
  result.label = f32(findMinimumOverLanes(lane, best).index - 1u);
}

var<workgroup> isMeasured: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = getGroupIndex(group);
  let start = findBestStart(index);
  if (thread.x == 0u) { isMeasured = u32(start.score > minScore); }
  if (workgroupUniformLoad(&isMeasured) == 0u) { return; }
  lane = thread.x;
  templateIndex = index / keptCount;
  pointCount = templates[templateIndex].pointCount;
  result.pose = start.pose;
  result.searchScore = start.score;
  let tolerance = computeTolerance(start.pose[2].w);
  measureDepth(tolerance);
  measureOutline(tolerance);
  equaliseLight();
  measureColor();
  if (!POSES_ONLY) { measurePalette(); }
  if (POSES_ONLY) { measureConflict(tolerance); } else if (!CUT_OUT) { measureContext(); }
  measureCoverage(tolerance);
  if (thread.x == 0u) { measurements[index] = result; }
}
