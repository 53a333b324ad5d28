// For pixels of the batch's frames, the nearest sample point; NONE for a pixel with no depth or no sample in range.

import package::geometry::batch::{Point, TILE, tiles};
import package::geometry::nearest_point::findNearestPoint;
import package::gpu::reduce::NONE;
import package::gpu::slice::getThreadIndex;

struct Request { pixel: u32, cloudStart: u32 }

var<storage> pixelPoints: array<Point>;
var<storage> requests: array<Request>;
var<storage, read_write> nearest: array<u32>;
var<uniform> count: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= count) { return; }
  let position = pixelPoints[requests[index].pixel].position;
  nearest[index] = NONE;
  if (position.z > 0.0) { nearest[index] = findNearestPoint(tiles[requests[index].cloudStart / TILE], position); }
}
