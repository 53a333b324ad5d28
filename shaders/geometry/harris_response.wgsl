// The determinant of the mean of n nᵀ over the neighbours' normals.

import package::geometry::batch::{normals, TILE, tiles};
import package::geometry::grid::{advanceSpan, countIterations, entries, getEntryIndex, isWithinRadius, iterateAroundTile};
import package::geometry::symmetric::{addMoment, createSymmetric, Moments};
import package::gpu::slice::getGroupIndex;

var<storage, read_write> responses: array<f32>;

fn accumulateEntry(moments: ptr<function, Moments>, centre: vec3f, i: u32, end: u32) {
  let other = entries[min(i, end - 1u)];
  addMoment(moments, normals[other.index], isWithinRadius(other.position - centre) & (i < end));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  let entry = entries[tile * TILE + lane];

  var m: Moments;
  var spans = iterateAroundTile(cloud, tile);
  while (advanceSpan(cloud, &spans)) {
    for (var left = countIterations(spans, 4u); left > 0u; left--) {
      let i = getEntryIndex(spans, 4u, left);
      accumulateEntry(&m, entry.position, i, spans.end);
      accumulateEntry(&m, entry.position, i + 1u, spans.end);
      accumulateEntry(&m, entry.position, i + 2u, spans.end);
      accumulateEntry(&m, entry.position, i + 3u, spans.end);
    }
  }

  // Normals have unit length, so the trace counts them.
  let count = dot(m.squares, vec3f(1.0));
  if (tile * TILE + lane >= cloud.start + cloud.count || count == 0.0) { return; }
  responses[entry.index] = determinant(createSymmetric(m.squares / count, m.products / count));
}
