// Where two objects touch, their surfaces meet in a concave crease. Every other point starts as a segment of its own.

import package::geometry::batch::{isEmptyTile, isNormal, normals, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, isWithinRadius, iterateAroundTile};
import package::gpu::reduce::NONE;
import package::gpu::slice::getGroupIndex;

const CONCAVITY_THRESHOLD = -0.3;
const MAX_CONCAVE_FRACTION = 0.06;

var<storage, read_write> parents: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  if (isEmptyTile(cloud, tile)) { return; }
  let entry = entries[tile * TILE + thread.x];
  let normal = normals[entry.index];
  var neighbourCount = 0.0;
  var concaveCount = 0.0;
  var spans = iterateAroundTile(cloud, tile);
  while (advanceSpan(cloud, &spans)) {
    for (var left = spans.end - spans.begin; left > 0u; left--) {
      let i = spans.end - left;
      let offset = entries[i].position - entry.position;
      let isNear = f32(isWithinRadius(offset));
      neighbourCount += isNear;
      concaveCount += isNear * f32(dot(normals[entries[i].index] - normal, offset) < CONCAVITY_THRESHOLD * length(offset));
    }
  }
  if (tile * TILE + thread.x >= cloud.start + cloud.count) { return; }
  parents[entry.index] = select(NONE, entry.index, isNormal(normal) && concaveCount <= MAX_CONCAVE_FRACTION * neighbourCount);
}
