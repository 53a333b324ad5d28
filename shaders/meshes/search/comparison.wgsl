// Compares a mesh at a pose with the range image: depth, silhouette and colour.

import package::meshes::model::{computeMeshAppearance, computeViewCellSide, DETAIL_CELLS, DETAIL_REACH, models, unpackPoint};
import package::meshes::search::projection::{countRimPoints, countViewPoints, getRimProbe, getViewArea, getViewPoint, Projection, readProbe};
import package::meshes::search::task::{computeLikeness, computeScanAppearance, computeSensorNoise, isOnSupport, Task};
import package::verification::color::unpackAppearance;
import package::verification::lens::{computeRay, getPixelIndex, isInside, lens, project};
import package::verification::observation::{MIN_FACING, Observation, observe};
import package::verification::surfel::surfels;

// The variance of appearance on a plain surface.
const COLOR_NOISE = 0.01;
// The first keypoints lie far apart, so they include the mesh's extremes.
const CONTACT_POINTS = 96u;
const MAX_SIZE_RATIO = 8.0;

// In square metres, for each high byte of a surfel's colour. Zero for a pixel that is in no segment.
var<storage> segmentAreas: array<f32, 256>;

// Sums over points, which threads can add up.
struct Sums {
  // Facing the camera, confirmed, hidden, contradicted.
  states: vec4f,
  // Without depth, outside the image, on or behind a support, hidden by a surface just in front.
  gaps: vec4f,
  // Over the confirmed: the squared gap in tolerances, the normals' cosine, and the colours' likeness. Over those
  // that have only a colour: the likeness's shortfall from 1.
  fits: vec4f,
  // Over the confirmed: both appearances, and their squares and products for each channel.
  expected: vec4f,
  observed: vec4f,
  moments: mat3x3f,
  // Over the confirmed: the squares and the product of both details.
  details: vec4f,
  // Over the confirmed: the mesh's normals, and how much too large the scan's segment is.
  context: vec4f,
  // Of the silhouette: all points, those hidden, those in free space.
  rim: vec3f,
  // Of those seen: at a depth edge, at one with a colour edge, on a surface that continues.
  edges: vec3f,
}

// Shares are of the points that face the camera, or of the silhouette. Colour values are zero without colour.
struct Comparison {
  confirmed: f32,
  hidden: f32,
  contradicted: f32,
  missing: f32,
  outside: f32,
  // On or behind a support, and hidden by a surface just in front.
  sunken: f32,
  embedded: f32,
  // In squared tolerances.
  squaredGap: f32,
  cosine: f32,
  // The confirmed area in squares of the sensor's noise.
  area: f32,
  // Of the silhouette: hidden, in free space, at a depth edge, at one with a colour edge, on a surface that continues.
  rimHidden: f32,
  overhang: f32,
  depthEdge: f32,
  outline: f32,
  continued: f32,
  likeness: f32,
  // The difference of the mean appearances: across the hue, along it, and in brightness.
  hueShift: f32,
  saturationShift: f32,
  brightnessShift: f32,
  chromaCorrelation: f32,
  brightnessCorrelation: f32,
  // Logarithms of the ratios of variances, the mesh's over the scan's.
  chromaRatio: f32,
  brightnessRatio: f32,
  // Of the mesh.
  chromaVariance: f32,
  // Of the two appearances, each less its local mean.
  printCorrelation: f32,
  printVariance: f32,
  printRatio: f32,
  // The share without depth that has another colour.
  discolored: f32,
  // From 0 to 1: that the mesh rests on a support, and that it reaches through the largest.
  resting: f32,
  piercing: f32,
  // From 0 to 1: that the confirmed points lie in one plane.
  flatness: f32,
  // The logarithm of how much too large the scan's segments are for the mesh.
  excess: f32,
}

fn addSums(a: Sums, b: Sums) -> Sums {
  return Sums(a.states + b.states, a.gaps + b.gaps, a.fits + b.fits, a.expected + b.expected, a.observed + b.observed, a.moments + b.moments, a.details + b.details, a.context + b.context, a.rim + b.rim, a.edges + b.edges);
}

// As `computeDetail` of list_views.wgsl. The ring's axes differ, which a sum over it hardly shows.
fn computeScanDetail(projection: Projection, pixel: vec2f, centre: Observation) -> vec3f {
  let cellSide = computeViewCellSide(projection.modelIndex);
  var offset = vec2f(f32(DETAIL_CELLS) * cellSide * lens.focal / centre.depth, 0.0);
  var total = vec3f();
  for (var side = 0u; side < 4u; side++) {
    let surfel = surfels[getPixelIndex(pixel + offset)];
    let isNear = length(vec2f(surfel.depth - centre.depth, f32(DETAIL_CELLS) * cellSide)) < DETAIL_REACH * cellSide;
    total += f32(isNear) * (centre.appearance - unpackAppearance(surfel.appearance));
    offset = vec2f(-offset.y, offset.x);
  }
  return 0.125 * total;
}

fn addViewPoint(sums: ptr<function, Sums>, task: Task, projection: Projection, index: u32) {
  let point = getViewPoint(projection, index);
  let observation = observe(projection.pose, point.position, point.normal);
  let facing = f32(observation.facing > MIN_FACING);
  let gap = observation.gap / projection.tolerance;
  let hasDepth = observation.depth > 0.0;
  let pixel = project(observation.position);
  let outside = task.isCutOut == 0.0 && !isInside(pixel);
  let seenPosition = observation.position * (observation.depth / max(observation.position.z, 1e-6));
  let sunken = hasDepth && gap < 1.0 && isOnSupport(task, seenPosition, unpack4x8snorm(surfels[getPixelIndex(pixel)].normal).xyz);
  let confirmed = facing * f32(hasDepth && abs(gap) < 1.0 && observation.cosine > 0.5);
  let hidden = hasDepth && gap <= -1.0;
  sums.states += vec4f(facing, confirmed, facing * vec2f(vec2(hidden, hasDepth && gap >= 1.0)));
  sums.gaps += facing * vec4f(vec4(!hasDepth && !outside, outside, sunken, hidden && gap > -2.5));
  let expected = computeMeshAppearance(point.color);
  let observed = computeScanAppearance(task, observation.color);
  let likeness = computeLikeness(expected, observed);
  sums.fits += confirmed * vec4f(gap * gap, observation.cosine, likeness, 0.0);
  sums.fits.w += facing * f32(observation.colorOnly) * (1.0 - likeness);
  if (confirmed * task.colorWeight > 0.0) {
    let detail = computeScanDetail(projection, pixel, observation);
    sums.details += vec4f(dot(point.detail, point.detail), dot(detail, detail), dot(point.detail, detail), 0.0);
  }
  let sizeRatio = segmentAreas[observation.color >> 24u] / (2.0 * getViewArea(projection));
  sums.context += confirmed * vec4f(point.normal, log(clamp(sizeRatio, 1.0, MAX_SIZE_RATIO)));
  sums.expected += vec4f(confirmed * expected, 0.0);
  sums.observed += vec4f(confirmed * observed, 0.0);
  sums.moments += mat3x3f(expected * expected, observed * observed, expected * observed) * confirmed;
}

fn addRimPoint(sums: ptr<function, Sums>, task: Task, projection: Projection, index: u32) {
  let probe = getRimProbe(projection, index);
  let inner = readProbe(probe, -2.0);
  // A sensor blurs an edge over about its noise.
  let reach = 2.0 + 1.2 * computeSensorNoise(probe.position.z) / projection.rimStep;
  let outer = readProbe(probe, reach);
  let tolerance = projection.tolerance;
  let overhangs = inner.depth > probe.position.z + 2.0 * tolerance;
  let isInFront = inner.depth > 0.0 && inner.depth < probe.minDepth - tolerance;
  let innerNormal = unpack4x8snorm(inner.normal).xyz;
  let outerNormal = unpack4x8snorm(outer.normal).xyz;
  let outerPosition = computeRay(probe.pixel + reach * probe.step) * outer.depth;
  let onSupport = isOnSupport(task, outerPosition, outerNormal);
  let isCovered = outer.depth > 0.0 && outer.depth < inner.depth - 3.0 * tolerance && !onSupport;
  let isHidden = !overhangs && (isInFront || isCovered || (task.isCutOut == 0.0 && !isInside(probe.pixel + reach * probe.step)));
  let seen = f32(inner.depth > 0.0 && !overhangs && !isHidden);
  sums.rim += vec3f(1.0, f32(isHidden), f32(overhangs));

  let height = dot(outerPosition - computeRay(probe.pixel - 2.0 * probe.step) * inner.depth, innerNormal) / tolerance;
  let continued = f32(outer.depth > 0.0) * saturate(1.5 - abs(height)) * saturate(4.0 * dot(innerNormal, outerNormal) - 2.6);
  let step = saturate((outer.depth - max(inner.depth, probe.position.z)) / tolerance - 0.5);
  let depthEdge = (1.0 - continued) * select(max(step, select(0.3, 0.8, onSupport)), mix(0.7, 1.0, task.isCutOut), outer.depth == 0.0);
  let change = unpackAppearance(inner.appearance) - unpackAppearance(outer.appearance);
  let colorEdge = dot(change, change) / (dot(change, change) + 0.12);
  sums.edges += seen * vec3f(depthEdge, depthEdge * mix(1.0, 0.5 + 0.5 * colorEdge, task.scanColorWeight), continued);
}

// Over every `stride`th point, starting at `first`.
fn gatherSums(task: Task, projection: Projection, pointLimit: u32, first: u32, stride: u32) -> Sums {
  var sums = Sums();
  let pointCount = countViewPoints(projection, pointLimit);
  for (var i = first; i < pointCount; i += stride) { addViewPoint(&sums, task, projection, i); }
  let rimCount = countRimPoints(projection, pointLimit);
  for (var i = first; i < rimCount; i += stride) { addRimPoint(&sums, task, projection, i); }
  return sums;
}

fn measureContact(task: Task, projection: Projection) -> vec2f {
  let supports = projection.pose * task.supports;
  var lowest = vec4f(1e3);
  for (var i = 0u; i < CONTACT_POINTS; i++) {
    lowest = min(lowest, vec4f(unpackPoint(models[projection.modelIndex].keypoints[i], projection.radius).position, 1.0) * supports);
  }
  let heights = lowest / projection.tolerance;
  let resting = 1.0 / (1.0 + heights * heights);
  // A smaller support may end before the mesh, as the largest does if the mesh lies well behind it.
  let piercing = saturate(-0.5 * heights.x - 0.5) * f32(lowest.x > -1.5 * projection.radius);
  let isUnknown = task.supports[0].w > 1e2;
  return vec2f(select(max(max(resting.x, resting.y), max(resting.z, resting.w)), 0.5, isUnknown), piercing);
}

fn createComparison(task: Task, projection: Projection, sums: Sums) -> Comparison {
  let states = sums.states / max(sums.states.x, 1.0);
  let gaps = sums.gaps / max(sums.states.x, 1.0);
  let perConfirmed = 1.0 / max(sums.states.y, 1.0);
  let fits = sums.fits * perConfirmed;
  let noise = max(computeSensorNoise(projection.pose[2].w), 2.0 * projection.pose[2].w / lens.focal);
  let area = states.y * getViewArea(projection) / (noise * noise);
  let rim = sums.rim / max(sums.rim.x, 1.0);
  let edges = sums.edges / max(sums.rim.x, 1.0);

  let expected = task.colorWeight * perConfirmed * sums.expected.xyz;
  let observed = task.colorWeight * perConfirmed * sums.observed.xyz;
  let moments = sums.moments * (task.colorWeight * perConfirmed) - mat3x3f(expected * expected, observed * observed, expected * observed);
  let chroma = vec3f(0.0, 1.0, 1.0) * moments;
  let brightness = vec3f(1.0, 0.0, 0.0) * moments;
  let variances = max(vec4f(chroma.xy, brightness.xy), vec4f()) + COLOR_NOISE;
  let correlations = vec2f(chroma.z, brightness.z) * inverseSqrt(variances.xz * variances.yw);
  let ratios = log(variances.xz / variances.yw);
  let contact = measureContact(task, projection);
  let details = 4.0 * perConfirmed * sums.details.xyz + vec3f(COLOR_NOISE, COLOR_NOISE, 0.0);
  let saturations = vec2f(length(expected.yz), length(observed.yz));
  let shift = observed - expected;
  let hueShift = sqrt(max(0.0, dot(shift.yz, shift.yz) - (saturations.y - saturations.x) * (saturations.y - saturations.x)));
  return Comparison(
    states.y, states.z, states.w, gaps.x, gaps.y, gaps.z, gaps.w, fits.x, fits.y, area,
    rim.y, rim.z, edges.x, edges.y, edges.z,
    task.colorWeight * fits.z, hueShift, saturations.y - saturations.x, shift.x,
    correlations.x, correlations.y, ratios.x, ratios.y, variances.x,
    details.z * inverseSqrt(details.x * details.y), details.x, log(details.x / details.y),
    task.colorWeight * sums.fits.w / max(sums.states.x, 1.0),
    contact.x, contact.y, saturate(8.0 * length(sums.context.xyz) * perConfirmed - 7.0), sums.context.w * perConfirmed,
  );
}
