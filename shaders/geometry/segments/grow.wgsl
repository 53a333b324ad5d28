// Each point joins the nearest segment that is large enough, which returns creases and fragments to their objects.

import package::geometry::batch::{getSquaredLength, isEmptyTile, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, iterateAroundTile, radius};
import package::gpu::reduce::{IndexedCost, MAX_COST, NONE, selectMinimum};
import package::gpu::slice::getGroupIndex;

var<storage> coreRoots: array<u32>;
var<storage> coreSizes: array<u32>;
var<storage, read_write> roots: array<u32>;
var<storage, read_write> sizes: array<atomic<u32>>;
var<uniform> minSize: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  if (isEmptyTile(cloud, tile)) { return; }
  let entry = entries[tile * TILE + thread.x];
  var best = IndexedCost(radius * radius, NONE);
  var spans = iterateAroundTile(cloud, tile);
  while (advanceSpan(cloud, &spans)) {
    for (var left = spans.end - spans.begin; left > 0u; left--) {
      let i = spans.end - left;
      let root = coreRoots[entries[i].index];
      let isLarge = root != NONE && coreSizes[root] >= minSize;
      best = selectMinimum(best, IndexedCost(select(MAX_COST, getSquaredLength(entries[i].position - entry.position), isLarge), root));
    }
  }
  if (tile * TILE + thread.x >= cloud.start + cloud.count) { return; }
  roots[entry.index] = best.index;
  if (best.index != NONE) { atomicAdd(&sizes[best.index], 1u); }
}
