// Lock-free union-find. A parent only decreases, so each segment's root is its lowest point in any order of execution.

import package::geometry::batch::{getSquaredLength, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, iterateAroundPoint};
import package::gpu::reduce::NONE;
import package::gpu::slice::getGroupIndex;

var<storage, read_write> parents: array<atomic<u32>>;
var<uniform> linkLength: f32;

fn findRoot(point: u32) -> u32 {
  var root = point;
  for (var parent = atomicLoad(&parents[root]); parent != root; parent = atomicLoad(&parents[root])) { root = parent; }
  return root;
}

fn uniteSets(a: u32, b: u32) {
  var roots = vec2u(findRoot(a), findRoot(b));
  while (roots.x != roots.y) {
    let low = min(roots.x, roots.y);
    let high = max(roots.x, roots.y);
    // If another thread gave `high` a parent first, that parent's set remains to be united.
    let previous = atomicMin(&parents[high], low);
    if (previous == high) { return; }
    roots = vec2u(findRoot(previous), findRoot(low));
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let cloud = tiles[getGroupIndex(group)];
  let index = getGroupIndex(group) * TILE + thread.x;
  if (index >= cloud.start + cloud.count) { return; }
  let entry = entries[index];
  if (atomicLoad(&parents[entry.index]) == NONE) { return; }
  var spans = iterateAroundPoint(cloud, entry.position);
  while (advanceSpan(cloud, &spans)) {
    for (var left = spans.end - spans.begin; left > 0u; left--) {
      let other = entries[spans.end - left];
      let isLinked = other.index < entry.index && getSquaredLength(other.position - entry.position) < linkLength * linkLength;
      if (isLinked && atomicLoad(&parents[other.index]) != NONE) { uniteSets(entry.index, other.index); }
    }
  }
}
