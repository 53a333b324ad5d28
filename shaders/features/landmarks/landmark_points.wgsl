// Writes each landmark's position and pixel, and each frame's landmark count, to the frame's slot.

import package::features::landmarks::landmark::{getPixel, LandmarkPoint, MAX_LANDMARKS, targets};
import package::features::surf::keypoint::{isSelected, keypointCount, keypoints};
import package::geometry::batch::Point;
import package::geometry::images::{height, width};
import package::gpu::slice::getThreadIndex;

var<storage> pixelPoints: array<Point>;
var<storage, read_write> points: array<LandmarkPoint>;
var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= keypointCount) { return; }
  let frame = index / MAX_LANDMARKS;
  let rank = index % MAX_LANDMARKS;
  let slot = u32(targets[frame].slot);
  if (!isSelected(index)) {
    if (rank == 0u) { counts[slot] = 0u; }
    return;
  }
  // Keypoints are sorted by response, so the selected ones come first.
  if (rank + 1u == MAX_LANDMARKS || !isSelected(index + 1u)) { counts[slot] = rank + 1u; }
  let xy = vec2u(getPixel(keypoints[index]));
  let pixel = xy.y * width + xy.x;
  points[slot * MAX_LANDMARKS + rank] = LandmarkPoint(pixelPoints[frame * width * height + pixel].position, pixel);
}
