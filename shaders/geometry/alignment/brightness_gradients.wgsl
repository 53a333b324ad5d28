// Each point's log brightness, smoothed over the grid's radius, and its gradient along the surface.

import package::geometry::batch::{getSquaredLength, isEmptyTile, normals, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, iterateAroundTile, radius};
import package::geometry::symmetric::{computeAdjugate, createSymmetric};
import package::gpu::slice::getGroupIndex;

var<storage> brightnesses: array<f32>;
// The gradient, then the value.
var<storage, read_write> gradients: array<vec4f>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = getGroupIndex(group);
  let cloud = tiles[tile];
  if (isEmptyTile(cloud, tile)) { return; }
  let entry = entries[tile * TILE + lane];
  let normal = normals[entry.index];
  // Weighted sums of (offset, 1), of that times the brightness, and of the offsets' products.
  var total = vec4f();
  var brightnessSum = vec4f();
  var squares = vec3f();
  var products = vec3f();
  var spans = iterateAroundTile(cloud, tile);
  while (advanceSpan(cloud, &spans)) {
    for (var left = spans.end - spans.begin; left > 0u; left--) {
      let i = spans.end - left;
      let offset = (entries[i].position - entry.position) / radius;
      let tangent = offset - dot(offset, normal) * normal;
      let falloff = max(0.0, 1.0 - getSquaredLength(offset));
      let weighted = falloff * falloff * vec4f(tangent, 1.0);
      total += weighted;
      brightnessSum += weighted * brightnesses[i];
      squares += weighted.xyz * tangent;
      products += weighted.xyz * tangent.yzx;
    }
  }
  if (tile * TILE + lane >= cloud.start + cloud.count) { return; }

  let mean = total.xyz / total.w;
  let brightness = brightnessSum.w / total.w;
  // The small ridge term regularises the direction of the normal, and neighbourhoods with too few points.
  let covariance = createSymmetric(squares / total.w - mean * mean + 0.005, products / total.w - mean * mean.yzx);
  let gradient = computeAdjugate(covariance) * (brightnessSum.xyz / total.w - brightness * mean) / determinant(covariance);
  gradients[entry.index] = vec4f(gradient / radius, brightness - dot(gradient, mean));
}
