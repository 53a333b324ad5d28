// All that the search knows of a mesh, in a frame at its centroid. Its size does not depend on the triangle count.

import package::gpu::integer::roundToIndex;
import package::verification::color::computeAppearance;
import package::verification::hypothesis::Hypothesis;

const SAMPLE_COUNT = 16384u;
// The directions of the views fill an octahedral map of this side, about 14° apart.
const VIEW_SIDE = 14u;
const VIEW_COUNT = VIEW_SIDE * VIEW_SIDE;
// The cells across a view, and the radius of the ring that sets a point's detail.
const VIEW_CELLS = 56u;
const DETAIL_CELLS = 3u;
// In cells. A point of the ring that is farther away lies on another surface.
const DETAIL_REACH = 7.0;
const VIEW_POINTS = 640u;
const RIM_POINTS = 128u;
const KEYPOINT_COUNT = 512u;
// For each keypoint, in fours.
const PAIR_VECTORS = 16u;
const GRID_SIDE = 32u;
const GRID_CELLS = GRID_SIDE * GRID_SIDE * GRID_SIDE;
// Half the side of the grid, in radii.
const GRID_EXTENT = 1.15;
const SYMMETRY_COUNT = 64u;

struct View {
  pointCount: u32,
  rimCount: u32,
  // Of the silhouette, in square metres.
  area: f32,
  // The visible surface. Any prefix of either list is spread evenly over the image.
  points: array<vec4u, VIEW_POINTS>,
  // The silhouette. In place of a colour, each has the direction that leaves it.
  rim: array<vec4u, RIM_POINTS>,
}

struct Model {
  // The largest distance from the centroid, and between two points.
  radius: f32,
  diameter: f32,
  area: f32,
  // 1 if the mesh has colour, else 0.
  hasColor: f32,
  // As `packPoint` writes them. Any prefix of these and of the keypoints is spread evenly.
  samples: array<vec4u, SAMPLE_COUNT>,
  keypoints: array<vec4u, KEYPOINT_COUNT>,
  // As `packPair` writes them.
  pairs: array<array<vec4u, PAIR_VECTORS>, KEYPOINT_COUNT>,
  views: array<View, VIEW_COUNT>,
  // The sample nearest to each cell's centre.
  grid: array<u32, GRID_CELLS>,
  // Motions of the mesh onto itself, best first, with the share of the surface that they keep.
  symmetries: array<Hypothesis, SYMMETRY_COUNT>,
}

// In a view, `detail` is half the appearance less its mean on a ring around the point. On a rim, its x is how far the
// surface just inside rises towards the camera, over twice the radius.
struct SurfacePoint { position: vec3f, normal: vec3f, color: u32, detail: vec3f }

var<storage, read_write> models: array<Model>;

fn packPoint(point: SurfacePoint, radius: f32) -> vec4u {
  let position = point.position / radius;
  let mixed = pack2x16snorm(vec2f(position.z, 0.0)) | pack4x8snorm(vec4f(0.0, 0.0, point.detail.yz));
  return vec4u(pack2x16snorm(position.xy), mixed, pack4x8snorm(vec4f(point.normal, point.detail.x)), point.color);
}

fn unpackPoint(words: vec4u, radius: f32) -> SurfacePoint {
  let position = radius * vec3f(unpack2x16snorm(words.x), unpack2x16snorm(words.y).x);
  return SurfacePoint(position, unpack4x8snorm(words.z).xyz, words.w, vec3f(unpack4x8snorm(words.z).w, unpack4x8snorm(words.y).zw));
}

fn computeMeshAppearance(color: u32) -> vec3f {
  return computeAppearance(unpack4x8unorm(color).rgb);
}

// The side of a cell of the views' depth maps. With five samples in a cell, under one cell in a hundred is a hole.
fn computeViewCellSide(modelIndex: u32) -> f32 {
  return max(2.0 * models[modelIndex].radius / f32(VIEW_CELLS), sqrt(5.0 * models[modelIndex].area / f32(SAMPLE_COUNT)));
}

// Right-handed axes, of which the third is the unit vector `normal`.
fn createNormalAxes(normal: vec3f) -> mat3x3f {
  let side = select(-1.0, 1.0, normal.z >= 0.0);
  let scale = -1.0 / (side + normal.z);
  let mixed = normal.x * normal.y * scale;
  return mat3x3f(
    vec3f(1.0 + side * normal.x * normal.x * scale, side * mixed, -side * normal.x),
    vec3f(mixed, side + normal.y * normal.y * scale, -normal.y),
    normal,
  );
}

// Exchanges the inner and the outer half of an octahedral map.
fn foldOctant(position: vec2f) -> vec2f {
  return (1.0 - abs(position.yx)) * select(vec2f(-1.0), vec2f(1.0), position >= vec2f());
}

// The unit vector from the mesh towards a view's camera.
fn getViewDirection(view: u32) -> vec3f {
  let position = (vec2f(vec2u(view % VIEW_SIDE, view / VIEW_SIDE)) + 0.5) * (2.0 / f32(VIEW_SIDE)) - 1.0;
  let z = 1.0 - abs(position.x) - abs(position.y);
  return normalize(vec3f(select(position, foldOctant(position), z < 0.0), z));
}

fn findView(direction: vec3f) -> u32 {
  let projected = direction.xy / (dot(abs(direction), vec3f(1.0)) + 1e-12);
  let position = select(projected, foldOctant(projected), direction.z < 0.0);
  let cell = clamp(floor((position + 1.0) * (0.5 * f32(VIEW_SIDE))), vec2f(), vec2f(f32(VIEW_SIDE - 1u)));
  return roundToIndex(cell.y * f32(VIEW_SIDE) + cell.x);
}

// Cell centres have integer coordinates. `position` is in radii.
fn convertToGrid(position: vec3f) -> vec3f {
  return (position / GRID_EXTENT + 1.0) * (0.5 * f32(GRID_SIDE)) - 0.5;
}

fn getCellIndex(coordinates: vec3f) -> u32 {
  let side = f32(GRID_SIDE);
  return roundToIndex(dot(round(clamp(coordinates, vec3f(), vec3f(side - 1.0))), vec3f(1.0, side, side * side)));
}

// A sample near the point of the surface that is nearest to `position`.
fn findNearSample(modelIndex: u32, position: vec3f) -> SurfacePoint {
  let radius = models[modelIndex].radius;
  let sample = models[modelIndex].grid[getCellIndex(convertToGrid(position / radius))];
  return unpackPoint(models[modelIndex].samples[sample], radius);
}

// The distance from the surface, which is taken as small discs around the samples of the eight nearest cells.
fn computeSurfaceDistance(modelIndex: u32, position: vec3f) -> f32 {
  let cellSide = 2.0 * GRID_EXTENT * models[modelIndex].radius / f32(GRID_SIDE);
  var least = 1e30;
  for (var corner = 0u; corner < 8u; corner++) {
    let shift = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) - 0.5;
    let sample = findNearSample(modelIndex, position + cellSide * shift);
    let offset = position - sample.position;
    least = min(least, max(abs(dot(offset, sample.normal)), length(offset) - 0.7 * cellSide));
  }
  return least;
}
