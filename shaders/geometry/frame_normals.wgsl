// The normals of a whole frame. A point's neighbours are among the pixels around its own, so no grid is needed, and
// two adjacent points share one search.

import package::geometry::batch::{TILE, tiles};
import package::geometry::grid::{isWithinRadius, radius};
import package::geometry::images::{height, width};
import package::geometry::pixel_runs::{camera, cloudStart, getDepthPair, getPixelPair, getRowWordCount, runs};
import package::geometry::plane_fit::computeNormal;
import package::geometry::symmetric::{addMoment, Moments};
import package::gpu::integer::roundToIndex;
import package::gpu::slice::getGroupIndex;

var<storage, read_write> normals: array<vec3f>;

// A depth of zero gives the camera's position.
fn unprojectPair(pixel: vec2f, depth: vec2f) -> mat2x3f {
  let z = depth * (1.0 / camera.depthScale);
  let slopes = (pixel.xxy + vec3f(0.0, 1.0, 0.0) - camera.centre.xxy) * (1.0 / camera.focal.xxy);
  return mat2x3f(vec3f(slopes.xz, 1.0) * z.x, vec3f(slopes.yz, 1.0) * z.y);
}

// No point of the ball around the centre projects more pixels away than this.
fn computePixelRadius(centre: vec3f) -> vec2f {
  let slope = centre.xy / max(centre.z, 1e-9);
  let pixelRadius = floor(1.001 * abs(camera.focal) * radius * sqrt(1.0 + slope * slope) / max(centre.z - radius, 1e-6));
  return select(vec2f(), pixelRadius, centre.z > 0.0);
}

fn accumulatePair(moments: ptr<function, Moments>, centre: vec3f, others: mat2x3f) {
  addMoment(moments, others[0] - centre, isWithinRadius(others[0] - centre) & (others[0].z > 0.0));
  addMoment(moments, others[1] - centre, isWithinRadius(others[1] - centre) & (others[1].z > 0.0));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let pair = getPixelPair(runs[getGroupIndex(group)], thread.x);
  if (all(pair.depth == vec2f())) { return; }
  let centres = unprojectPair(vec2f(pair.pixel), pair.depth);

  // The window, in words and rows.
  let centreWord = vec2f(pair.pixel) * vec2f(0.5, 1.0);
  let pixelRadius = ceil(max(computePixelRadius(centres[0]), computePixelRadius(centres[1])) * vec2f(0.5, 1.0));
  let low = max(centreWord - pixelRadius, vec2f());
  let size = min(centreWord + pixelRadius + 1.0, vec2f(vec2u(getRowWordCount(), height))) - low;
  let rowWords = getRowWordCount();
  let columns = roundToIndex(size.x);
  let first = vec2f(2.0 * low.x, low.y);
  let lastX = first.x + 2.0 * (size.x - 1.0);

  var left = Moments();
  var right = Moments();
  var pixel = first;
  var word = roundToIndex(low.y) * rowWords + roundToIndex(low.x);
  for (var wordsLeft = columns * roundToIndex(size.y); wordsLeft > 0u; wordsLeft--) {
    let others = unprojectPair(pixel, getDepthPair(word));
    accumulatePair(&left, centres[0], others);
    accumulatePair(&right, centres[1], others);
    let endsRow = pixel.x == lastX;
    word += select(1u, 1u + rowWords - columns, endsRow);
    pixel = select(pixel + vec2f(2.0, 0.0), vec2f(first.x, pixel.y + 1.0), endsRow);
  }
  let cloud = tiles[cloudStart / TILE];
  if (pair.depth.x > 0.0) { normals[pair.points.x] = computeNormal(cloud, centres[0], left); }
  if (pair.depth.y > 0.0) { normals[pair.points.y] = computeNormal(cloud, centres[1], right); }
}
