import package::geometry::batch::{points, TILE, tiles};
import package::geometry::grid::iterateAroundPoint;
import package::geometry::plane_fit::fitNormal;
import package::gpu::slice::getThreadIndex;

var<storage> keypoints: array<u32>;
var<storage, read_write> keypointNormals: array<vec3f>;
var<uniform> count: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread);
  if (row >= count) { return; }
  let cloud = tiles[keypoints[row] / TILE];
  let centre = points[keypoints[row]].position;
  keypointNormals[row] = fitNormal(cloud, centre, iterateAroundPoint(cloud, centre));
}
