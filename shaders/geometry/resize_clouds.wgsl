// Writes the tiles of a batch that has the layout of `tiles`, and only the points that `offsets` counts.

import package::geometry::batch::{Cloud, MIN_SLOT_BITS, tiles};
import package::gpu::slice::getThreadIndex;

// For each point, how many points before it are kept.
var<storage> offsets: array<u32>;
var<storage, read_write> resizedTiles: array<Cloud>;
var<uniform> tileCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let tile = getThreadIndex(thread);
  if (tile >= tileCount) { return; }
  var cloud = tiles[tile];
  cloud.count = offsets[cloud.start + cloud.count] - offsets[cloud.start];
  cloud.slotBits = firstLeadingBit(max(cloud.count, 1u << MIN_SLOT_BITS));
  resizedTiles[tile] = cloud;
}
