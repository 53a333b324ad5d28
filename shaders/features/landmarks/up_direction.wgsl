// One workgroup for each frame finds the direction that most normals are parallel or perpendicular to, starting from the
// image's top. Indoors that is up.

import package::features::landmarks::blocks::{blockColumns, blockRows};
import package::geometry::symmetric::computePrincipalAxes;
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

// The sine of the angle within which a normal counts, in each iteration.
const TOLERANCES = array(0.5, 0.4, 0.3, 0.2, 0.15, 0.15);
const STRIDE = 7u;

var<storage> blockNormals: array<vec3f>;
var<storage, read_write> upDirections: array<vec3f>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let frame = getGroupIndex(group);
  let area = blockColumns * blockRows;
  // Cameras mostly look a little down.
  var up = normalize(vec3f(0.0, -1.0, -0.15));
  for (var iteration = 0; iteration < 6; iteration++) {
    let limit = TOLERANCES[iteration] * TOLERANCES[iteration];
    // Adding to the diagonal moves no axis, and keeps the trace positive.
    var squares = (up * up + f32(area)) / f32(LANES);
    var products = up * up.yzx / f32(LANES);
    for (var i = STRIDE * lane; i < area; i += STRIDE * LANES) {
      let normal = blockNormals[frame * area + i];
      let cosine = dot(normal, up);
      let vote = f32(cosine * cosine > 1.0 - limit) - f32(cosine * cosine < limit);
      squares += vote * normal * normal;
      products += vote * normal * normal.yzx;
    }
    let diagonal = sumOverLanes(lane, vec4f(squares, 0.0)).xyz;
    let axis = computePrincipalAxes(diagonal, sumOverLanes(lane, vec4f(products, 0.0)).xyz).major;
    up = select(axis, -axis, dot(axis, up) < 0.0);
  }
  if (lane == 0u) { upDirections[frame] = up; }
}
