// The log brightness of each entry of a grid, so that no search computes it again for each neighbour.

import package::geometry::batch::{points, TILE};
import package::geometry::grid::entries;
import package::gpu::slice::getGroupIndex;

var<storage, read_write> brightnesses: array<f32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let entry = getGroupIndex(group) * TILE + thread.x;
  brightnesses[entry] = log(dot(unpack4x8unorm(points[entries[entry].index].color).rgb, vec3f(1.0 / 3.0)) + 0.04);
}
