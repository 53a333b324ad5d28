// Two chromas and an intensity, all logarithmic, so that a change of light shifts them without changing their variance.

import package::geometry::batch::{isEmptyTile, points, TILE, tiles};
import package::gpu::slice::getGroupIndex;

// Added before the logarithm. Without it, the noise of a dark channel would dominate the chromas.
const FLOOR = 40.0;

var<storage, read_write> tints: array<vec3f>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  if (isEmptyTile(tiles[getGroupIndex(group)], getGroupIndex(group))) { return; }
  let index = getGroupIndex(group) * TILE + thread.x;
  let rgb = 255.0 * unpack4x8unorm(points[index].color).rgb + FLOOR;
  let l = log(rgb);
  tints[index] = vec3f((l.r - l.g) / sqrt(2.0), (l.r + l.g - 2.0 * l.b) / sqrt(6.0), log(dot(rgb, vec3f(1.0 / 3.0))));
}
