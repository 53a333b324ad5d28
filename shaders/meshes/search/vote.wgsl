// One workgroup for each reference point of the scan finds the keypoints and turns at which most pairs recur.
// A word holds the 32 turns at which the scan has a feature, so one lookup votes for all turns, and needs no atomic sum.

import package::geometry::alignment::pose::createPose;
import package::gpu::angle::PI;
import package::gpu::integer::roundToIndex;
import package::gpu::slice::getGroupIndex;
import package::meshes::model::{computeMeshAppearance, createNormalAxes, KEYPOINT_COUNT, models, PAIR_VECTORS, SurfacePoint, unpackPoint};
import package::meshes::pair_feature::{computePairFeature, FEATURE_COUNT, getFeatureIndex, getPairReach, isWithinReach, TURN_BINS};
import package::meshes::search::cells::{cellCount, getCellPixel};
import package::meshes::search::task::{computeLikeness, computeScanAppearance, isOnSupport, Task, tasks};
import package::verification::hypothesis::Hypothesis;
import package::verification::lens::{computeRay, getPixelIndex, lens};
import package::verification::surfel::surfels;

const THREAD_COUNT = 64u;
const PEAK_COUNT = 4u;
// The scan is sampled on a lattice of this side around the reference.
const LATTICE_SIDE = 24u;
// Keypoints of a less like colour are not tried.
const MIN_LIKENESS = 0.25;

var<uniform> taskIndex: u32;
var<uniform> referenceCount: u32;
// The references that each task has room for.
var<uniform> groupSize: u32;
// The prefix sums of weigh_cells.wgsl.
var<storage> weights: array<u32>;
var<storage, read_write> hypotheses: array<Hypothesis>;

// The first word stays zero.
var<workgroup> turnMasks: array<atomic<u32>, FEATURE_COUNT + 1u>;
var<workgroup> candidates: array<u32, KEYPOINT_COUNT>;
var<workgroup> candidateCount: atomic<u32>;
// A score, above a keypoint and five bits of turn.
var<workgroup> peaks: array<atomic<u32>, PEAK_COUNT>;

fn findReferencePixel(reference: u32) -> vec2f {
  let first = taskIndex * cellCount;
  let total = weights[first + cellCount] - weights[first];
  let quantile = u32(f32(total) * (f32(reference) + 0.5) / f32(referenceCount));
  var cell = 0u;
  for (var step = 1u << firstLeadingBit(cellCount); step > 0u; step >>= 1u) {
    let next = min(cell + step, cellCount - 1u);
    if (weights[first + next] - weights[first] <= quantile) { cell = next; }
  }
  return getCellPixel(cell);
}

fn readScanPoint(pixel: vec2f) -> SurfacePoint {
  let surfel = surfels[getPixelIndex(pixel)];
  return SurfacePoint(computeRay(pixel) * surfel.depth, unpack4x8snorm(surfel.normal).xyz, surfel.color, vec3f());
}

fn rotateBits(bits: vec4u, shifts: vec4u) -> vec4u {
  return (bits >> (shifts & vec4u(31u))) | (bits << ((32u - shifts) & vec4u(31u)));
}

// Each pair also marks the next elevation and the next normal, since noise may have moved it across a bin's edge.
fn markPair(offset: vec3f, normal: vec3f) {
  let feature = computePairFeature(offset, normal);
  if (!isWithinReach(feature)) { return; }
  // A sample stands for a disc of the lattice's spacing.
  let halfWidth = min(8.0, 0.6 + TURN_BINS / (2.0 * PI * f32(LATTICE_SIDE) * (length(offset.xy) + 1e-6)));
  let ends = vec2u(roundToIndex(feature.turn - halfWidth), roundToIndex(feature.turn + halfWidth));
  let mask = rotateBits(vec4u((2u << (ends.y - ends.x)) - 1u), vec4u(64u - ends.x)).x;
  let errors = clamp(feature.normal, vec3f(), vec3f(2.0)) - clamp(round(feature.normal), vec3f(), vec3f(2.0));
  let isLargest = abs(errors) >= max(abs(errors.yzx), abs(errors.zxy));
  let nextNormal = feature.normal + select(vec3f(), 0.3 * sign(errors), isLargest);
  let nextElevation = feature.elevation + 0.3 * sign(feature.elevation - round(feature.elevation));
  atomicOr(&turnMasks[1u + getFeatureIndex(feature.distance, feature.elevation, feature.normal)], mask);
  atomicOr(&turnMasks[1u + getFeatureIndex(feature.distance, nextElevation, feature.normal)], mask);
  atomicOr(&turnMasks[1u + getFeatureIndex(feature.distance, feature.elevation, nextNormal)], mask);
}

// The sum and the carry of three bits, for each turn.
fn addBits(a: u32, b: u32, c: u32) -> vec2u {
  return vec2u(a ^ b ^ c, (a & b) | ((a ^ b) & c));
}

// Keeps those of the turns `best.y` that have a bit in `plane`, if any has, and appends the bit to their count `best.x`.
fn narrowTurns(best: vec2u, plane: u32) -> vec2u {
  return select(vec2u(2u * best.x, best.y), vec2u(2u * best.x + 1u, best.y & plane), (best.y & plane) != 0u);
}

// The most votes of any turn, and that turn. The 32 counters are held as bit planes.
fn countVotes(modelIndex: u32, keypoint: u32) -> vec2u {
  var low = vec3u();
  var high = vec4u();
  for (var i = 0u; i < PAIR_VECTORS; i++) {
    let pairs = models[modelIndex].pairs[keypoint][i];
    let features = pairs >> vec4u(5u);
    let masks = vec4u(atomicLoad(&turnMasks[features.x]), atomicLoad(&turnMasks[features.y]), atomicLoad(&turnMasks[features.z]), atomicLoad(&turnMasks[features.w]));
    let votes = rotateBits(masks, pairs);
    let first = addBits(low.x, votes.x, votes.y);
    let second = addBits(first.x, votes.z, votes.w);
    let twos = addBits(low.y, first.y, second.y);
    let eights = low.z & twos.y;
    low = vec3u(second.x, twos.x, low.z ^ twos.y);
    high ^= vec4u(eights, eights & high.x, eights & high.x & high.y, eights & high.x & high.y & high.z);
  }
  var best = narrowTurns(narrowTurns(narrowTurns(narrowTurns(vec2u(0u, ~0u), high.w), high.z), high.y), high.x);
  best = narrowTurns(narrowTurns(narrowTurns(best, low.z), low.y), low.x);
  return vec2u(best.x, firstTrailingBit(best.y));
}

fn createPeakPose(modelIndex: u32, peak: u32, position: vec3f, axes: mat3x3f) -> mat4x4f {
  let keypoint = unpackPoint(models[modelIndex].keypoints[(peak >> 5u) % KEYPOINT_COUNT], models[modelIndex].radius);
  let angle = f32(peak & 31u) * 2.0 * PI / TURN_BINS;
  let turn = mat3x3f(cos(angle), sin(angle), 0.0, -sin(angle), cos(angle), 0.0, 0.0, 0.0, 1.0);
  let rotation = axes * turn * transpose(createNormalAxes(normalize(keypoint.normal)));
  return createPose(rotation, position - rotation * keypoint.position);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let task = tasks[taskIndex];
  let pixel = findReferencePixel(getGroupIndex(group));
  let reference = readScanPoint(pixel);
  let isValid = reference.position.z > 0.0;
  let axes = createNormalAxes(normalize(select(vec3f(1.0), reference.normal, isValid)));
  let reach = getPairReach(task.modelIndex);
  let step = 2.0 * reach * lens.focal / (max(reference.position.z, reach) * f32(LATTICE_SIDE));
  for (var i = thread.x; i < LATTICE_SIDE * LATTICE_SIDE; i += THREAD_COUNT) {
    let latticePoint = vec2f(vec2u(i % LATTICE_SIDE, i / LATTICE_SIDE)) - 0.5 * f32(LATTICE_SIDE - 1u);
    let other = readScanPoint(round(pixel + step * latticePoint));
    if (other.position.z > 0.0 && !isOnSupport(task, other.position, other.normal)) {
      markPair((other.position - reference.position) * axes / reach, other.normal * axes);
    }
  }
  let appearance = computeScanAppearance(task, reference.color);
  for (var keypoint = thread.x; keypoint < KEYPOINT_COUNT; keypoint += THREAD_COUNT) {
    let likeness = mix(1.0, computeLikeness(appearance, computeMeshAppearance(models[task.modelIndex].keypoints[keypoint].w)), task.colorWeight);
    if (isValid && likeness > MIN_LIKENESS) {
      candidates[atomicAdd(&candidateCount, 1u)] = (roundToIndex(64.0 * (1.0 + likeness)) << 16u) | keypoint;
    }
  }
  workgroupBarrier();
  var best = vec4u();
  let count = atomicLoad(&candidateCount);
  for (var i = thread.x; i < count; i += THREAD_COUNT) {
    let keypoint = candidates[i] & 0xffffu;
    let votes = countVotes(task.modelIndex, keypoint);
    let peak = ((votes.x * (candidates[i] >> 16u) * KEYPOINT_COUNT + keypoint) << 5u) | votes.y;
    best = select(best, max(best, vec4u(peak)), vec4u(keypoint % PEAK_COUNT) == vec4u(0u, 1u, 2u, 3u));
  }
  for (var i = 0u; i < PEAK_COUNT; i++) { atomicMax(&peaks[i], best[i]); }
  workgroupBarrier();
  if (thread.x < PEAK_COUNT) {
    let peak = atomicLoad(&peaks[thread.x]);
    let pose = createPeakPose(task.modelIndex, peak, reference.position, axes);
    hypotheses[(taskIndex * groupSize + getGroupIndex(group)) * PEAK_COUNT + thread.x] = Hypothesis(pose, f32((peak >> 5u) / KEYPOINT_COUNT));
  }
}
