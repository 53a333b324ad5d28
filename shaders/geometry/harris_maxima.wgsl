import package::geometry::batch::{TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, isWithinRadius, iterateAroundTile};
import package::gpu::slice::getGroupIndex;

var<storage> responses: array<f32>;
// One bit for each point.
var<storage, read_write> maxima: array<atomic<u32>>;
var<uniform> threshold: f32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  let entry = entries[tile * TILE + lane];
  let response = responses[entry.index];

  var isSuppressed = tile * TILE + lane >= cloud.start + cloud.count || response <= threshold;
  var spans = iterateAroundTile(cloud, tile);
  while (advanceSpan(cloud, &spans)) {
    for (var left = spans.end - spans.begin; left > 0u; left--) {
      let i = spans.end - left;
      let other = entries[i];
      let otherResponse = responses[other.index];
      let isStronger = (otherResponse > response) | ((otherResponse == response) & (other.index < entry.index));
      isSuppressed |= isStronger & isWithinRadius(other.position - entry.position);
    }
    // The first span is the point's own row, which suppresses nearly every point.
    if (isSuppressed) { return; }
  }
  atomicOr(&maxima[entry.index / 32u], 1u << (entry.index % 32u));
}
