// Two workgroups for each reference compare it with the query at its trial's pose. The first projects the query's points
// into the reference, and the second the reference's into the query.

import package::geometry::alignment::pose::transformPoint;
import package::geometry::batch::getSquaredLength;
import package::geometry::surfaces::align::AlignedPose;
import package::geometry::surfaces::lookup::{computeNoise, getSampleCell, invertPose, projectToCell, querySlot, readCell, references, surfaces};
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

struct Comparison {
  // The projected points that have depth, that lie on the other surface, and that lie in the free space before it.
  pointCount: f32,
  confirmedCount: f32,
  contradictedCount: f32,
  // Sums over the confirmed points. Colours are taken about their mean in each frame.
  squaredDistance: f32,
  colorCovariance: f32,
  sourceColorVariance: f32,
  targetColorVariance: f32,
}

const SAMPLE_COUNT = 2048u;
// In units of noise: across the surface, along the ray, and into free space.
const MAX_PLANE_DISTANCE = 3.0;
const MAX_POINT_DISTANCE = 8.0;
const MIN_CLEARANCE = 6.0;
// In cells. A point this near to a depth edge may belong to either side.
const EDGE_MARGIN = 2.0;

var<storage> alignedPoses: array<AlignedPose>;
var<storage, read_write> comparisons: array<Comparison>;

// Whether the surface is farther than `depth` at the corners around `cell`, as far as they have depth.
fn isFreeSpace(slot: u32, lens: vec4f, cell: vec2f, depth: f32) -> bool {
  let offset = vec2f(EDGE_MARGIN, -EDGE_MARGIN);
  let depths = vec4f(
    readCell(slot, lens, cell + offset.xx).position.z,
    readCell(slot, lens, cell + offset.xy).position.z,
    readCell(slot, lens, cell + offset.yx).position.z,
    readCell(slot, lens, cell + offset.yy).position.z,
  );
  return all((depths > vec4f(depth)) | (depths == vec4f()));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = getGroupIndex(group);
  let reference = references[index / 2u];
  var pose = invertPose(alignedPoses[reference.trial].pose) * reference.pose;
  var slots = vec2u(querySlot, reference.slot);
  if (index % 2u == 1u) {
    pose = invertPose(pose);
    slots = slots.yx;
  }
  let sourceLens = surfaces[slots.x].lens;
  let lens = surfaces[slots.y].lens;
  var counts = vec4f();
  var colorSums = vec4f();
  var colorProducts = vec4f();
  for (var sample = lane; sample < SAMPLE_COUNT; sample += LANES) {
    let point = readCell(slots.x, sourceLens, getSampleCell(f32(sample)));
    let position = transformPoint(pose, point.position);
    let cell = projectToCell(lens, position);
    let other = readCell(slots.y, lens, cell);
    let offset = position - other.position;
    let distance = dot(other.normal, offset);
    let noise = computeNoise(vec2f(point.position.z, other.position.z));
    let isPaired = min(point.position.z, other.position.z) > 0.0;
    let confirmed = f32(isPaired & (abs(distance) < MAX_PLANE_DISTANCE * noise) & (getSquaredLength(offset / noise) < MAX_POINT_DISTANCE * MAX_POINT_DISTANCE));
    let limit = position.z + MIN_CLEARANCE * noise;
    let isContradicted = isPaired && confirmed == 0.0 && other.position.z > limit && isFreeSpace(slots.y, lens, cell, limit);
    counts += vec4f(f32(point.position.z > 0.0), confirmed, f32(isContradicted), confirmed * distance * distance);
    colorSums += confirmed * vec4f(point.color, other.color);
    colorProducts += confirmed * vec4f(dot(point.color, other.color), dot(point.color, point.color), dot(other.color, other.color), 0.0);
  }
  counts = sumOverLanes(lane, counts);
  let sums = sumOverLanes(lane, colorSums);
  let moments = sumOverLanes(lane, colorProducts).xyz - vec3f(dot(sums.xy, sums.zw), dot(sums.xy, sums.xy), dot(sums.zw, sums.zw)) / max(1.0, counts.y);
  if (lane == 0u) { comparisons[index] = Comparison(counts.x, counts.y, counts.z, counts.w, moments.x, moments.y, moments.z); }
}
