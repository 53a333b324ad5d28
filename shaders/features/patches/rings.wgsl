// A patch: how colour and shape are spread over rings around a keypoint. No value depends on the patch's rotation.

import package::features::patches::keypoints::MAX_PATCHES;
import package::geometry::batch::{Cloud, getSquaredLength, isNormal, normals, points, TILE, tiles};
import package::gpu::reduce::MAX_COST;
import package::gpu::slice::getGroupIndex;

const RINGS = 5u;
const RING_ENDS = array(0.0075, 0.015, 0.03, 0.05, 0.08);
// The outermost ring often reaches past what can be seen.
const RING_WEIGHTS = array(0.8, 1.0, 1.2, 1.4, 0.5);
const TINT_WEIGHTS = vec3f(1.1, 1.1, 0.07);
const CONTRAST_WEIGHTS = vec3f(1.1, 1.1, 0.45);
const SPREAD_WEIGHTS = vec3f(2.2, 2.2, 0.9);
const SHAPE_WEIGHTS = vec3f(3.4, 3.0, 1.4);

// As matching/patch.wgsl reads it.
struct Patch {
  position: vec3f,
  // Always 1.
  w: f32,
  tint: vec4f,
  texture: array<f32, 32>,
  shape: array<f32, 12>,
}

struct Ring {
  tint: vec3f,
  spread: vec3f,
  // The mean and deviation of the sine of a neighbour's elevation, and the angle of its normal.
  shape: vec3f,
}

struct Sums { tint: vec3f, squares: vec3f, shape: vec3f, count: f32 }

var<storage> tints: array<vec3f>;
var<storage> keypointIndices: array<u32>;
var<storage> patchCounts: array<u32>;
var<storage, read_write> patches: array<Patch>;

// By value, since Firefox crashes on a pointer to an array's element as an argument.
fn addNeighbour(sums: Sums, neighbour: Sums, isInside: bool) -> Sums {
  let weight = f32(isInside);
  return Sums(
    sums.tint + weight * neighbour.tint,
    sums.squares + weight * neighbour.squares,
    sums.shape + weight * neighbour.shape,
    sums.count + weight * neighbour.count,
  );
}

// All rings share one pass over the cloud. Constant indices keep their sums in registers.
fn sumRings(cloud: Cloud, keypoint: u32) -> array<Sums, RINGS> {
  let centre = points[keypoint].position;
  let normal = normals[keypoint];
  let keypointTint = tints[keypoint];
  var sums = array<Sums, RINGS>();
  for (var left = cloud.count; left > 0u; left--) {
    let i = cloud.start + cloud.count - left;
    let offset = points[i].position - centre;
    let squared = select(MAX_COST, getSquaredLength(offset), isNormal(normals[i]));
    let tint = tints[i] - keypointTint;
    let elevation = dot(normal, offset) * inverseSqrt(max(squared, 1e-8));
    let neighbour = Sums(tint, tint * tint, vec3f(elevation, elevation * elevation, dot(normal, normals[i])), 1.0);
    sums[0] = addNeighbour(sums[0], neighbour, isInRing(squared, 0.0, RING_ENDS[0]));
    sums[1] = addNeighbour(sums[1], neighbour, isInRing(squared, RING_ENDS[0], RING_ENDS[1]));
    sums[2] = addNeighbour(sums[2], neighbour, isInRing(squared, RING_ENDS[1], RING_ENDS[2]));
    sums[3] = addNeighbour(sums[3], neighbour, isInRing(squared, RING_ENDS[2], RING_ENDS[3]));
    sums[4] = addNeighbour(sums[4], neighbour, isInRing(squared, RING_ENDS[3], RING_ENDS[4]));
  }
  return sums;
}

fn isInRing(squaredDistance: f32, inner: f32, outer: f32) -> bool {
  return (squaredDistance >= inner * inner) & (squaredDistance < outer * outer);
}

fn summarizeRing(sums: Sums, keypointTint: vec3f) -> Ring {
  let tint = sums.tint / sums.count;
  let shape = sums.shape / sums.count;
  return Ring(
    keypointTint + tint,
    sqrt(max(vec3f(), sums.squares / sums.count - tint * tint)),
    vec3f(shape.x, sqrt(max(0.0, shape.y - shape.x * shape.x)), acos(clamp(shape.z, -1.0, 1.0))),
  );
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let firstRow = getGroupIndex(group) * TILE;
  let count = patchCounts[firstRow / MAX_PATCHES];
  if (firstRow % MAX_PATCHES >= count) { return; }
  let row = firstRow + lane;
  let keypoint = keypointIndices[row];
  let cloud = tiles[keypointIndices[firstRow] / TILE];

  var sums = sumRings(cloud, keypoint);
  var rings: array<Ring, RINGS>;
  var ring = Ring();
  for (var r = 0u; r < RINGS; r++) {
    // An empty ring repeats the one inside it.
    if (sums[r].count > 0.0) { ring = summarizeRing(sums[r], tints[keypoint]); }
    rings[r] = ring;
  }

  if (row % MAX_PATCHES >= count) { return; }
  let tint = 0.25 * (rings[0].tint + rings[1].tint + rings[2].tint + rings[3].tint);
  patches[row].position = points[keypoint].position;
  patches[row].w = 1.0;
  patches[row].tint = vec4f(TINT_WEIGHTS * tint, 0.0);
  for (var r = 0u; r < RINGS; r++) {
    for (var i = 0u; i < 3u; i++) {
      patches[row].texture[6u * r + i] = RING_WEIGHTS[r] * CONTRAST_WEIGHTS[i] * (rings[r].tint[i] - tint[i]);
      patches[row].texture[6u * r + 3u + i] = RING_WEIGHTS[r] * SPREAD_WEIGHTS[i] * rings[r].spread[i];
      // The innermost ring is too small for its shape to rise above the noise.
      if (r > 0u) { patches[row].shape[3u * (r - 1u) + i] = RING_WEIGHTS[r] * SHAPE_WEIGHTS[i] * rings[r].shape[i]; }
    }
  }
}
