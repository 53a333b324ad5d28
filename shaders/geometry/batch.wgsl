// Many clouds in one buffer. Each starts on a tile, so a workgroup never holds points of two clouds.

const TILE = 32u;
const MIN_SLOT_BITS = 8u;

struct Point {
  position: vec3f,
  // Red is the low byte.
  color: u32,
}

struct Cloud {
  viewpoint: vec3f,
  start: u32,
  count: u32,
  // The cloud's part of a grid's hash table, which has 2^slotBits slots.
  firstSlot: u32,
  slotBits: u32,
  // 1 if normals face the viewpoint, −1 if they face away from it.
  facing: f32,
}

// The cloud of each tile.
var<storage> tiles: array<Cloud>;
var<storage> points: array<Point>;
// A zero vector means no normal.
var<storage> normals: array<vec3f>;

// The first point of each cloud, then the batch's length.
var<storage> cloudStarts: array<u32>;

fn getCloud(index: u32) -> Cloud {
  // A cloud without capacity has no tile.
  if (cloudStarts[index] == cloudStarts[index + 1u]) { return Cloud(); }
  return tiles[cloudStarts[index] / TILE];
}

// A cloud that was sized by an upper bound ends in tiles without points.
fn isEmptyTile(cloud: Cloud, tile: u32) -> bool {
  return tile * TILE >= cloud.start + cloud.count;
}

fn isNormal(normal: vec3f) -> bool {
  return dot(normal, normal) > 0.0;
}

fn getSquaredLength(v: vec3f) -> f32 {
  return dot(v, v);
}
