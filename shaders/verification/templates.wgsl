// A taught view, in a frame at its centroid whose z axis points away from its sensor.

import package::gpu::integer::roundToIndex;

const OUTSIDE = 1e3;
const MAX_POINTS = 512u;
const MAX_RIM_POINTS = 128u;
const MAP_SIDE = 48u;

struct TemplatePoint {
  position: vec3f,
  color: u32,
  normal: vec3f,
  appearance: vec3f,
  // The change of appearance along `colorAxis` for each metre on the surface. That axis changes fastest.
  gradient: vec3f,
  colorAxis: vec3f,
  descriptor: mat3x4f,
  // Indices of nearby points, two in each word. The point itself pads the list.
  neighbours: array<u32, 8>,
}

struct RimPoint {
  position: vec3f,
  // The unit tangent that leaves the view.
  outward: vec3f,
  normal: vec3f,
}

struct Template {
  pointCount: u32,
  rimCount: u32,
  // The root mean square distance of the points from the origin.
  radius: f32,
  // 1 if the view has colour, else 0.
  hasColor: f32,
  sensorDistance: f32,
  // Of the depth map, in metres at the distance of the sensor.
  cellSide: f32,
  // Two estimates of the light's colour. Zero if the view came without surroundings.
  whites: mat2x3f,
  // Any prefix of either list is spread evenly.
  points: array<TemplatePoint, MAX_POINTS>,
  rim: array<RimPoint, MAX_RIM_POINTS>,
  // The distance from the sensor along z in each cell, or zero outside the silhouette. The outermost cells are zero.
  depthMap: array<f32, 2304>,
}

var<storage> templates: array<Template>;
// 1 if the scan has colour, else 0.
var<uniform> scanHasColor: f32;

fn getColorWeight(templateIndex: u32) -> f32 {
  return scanHasColor * templates[templateIndex].hasColor;
}

// The depth that the view's sensor measured towards `position`, less that position's. `OUTSIDE` beyond the silhouette.
fn computeDepthGap(templateIndex: u32, position: vec3f) -> f32 {
  let distance = templates[templateIndex].sensorDistance;
  let depth = position.z + distance;
  let cell = position.xy * distance / (max(depth, 1e-3) * templates[templateIndex].cellSide) + 0.5 * f32(MAP_SIDE);
  let clamped = floor(clamp(cell, vec2f(), vec2f(f32(MAP_SIDE - 1u))));
  let measured = templates[templateIndex].depthMap[roundToIndex(clamped.y * f32(MAP_SIDE) + clamped.x)];
  return select(measured - depth, OUTSIDE, measured == 0.0);
}
