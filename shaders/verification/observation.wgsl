// What the range image shows where a pose puts a template's points.

import package::geometry::alignment::pose::{transformPoint, rotateVector};
import package::verification::color::{COLOR_WEIGHTS, unpackAppearance};
import package::verification::lens::{computeTolerance, getPixelIndex, project};
import package::verification::surfel::surfels;
import package::verification::templates::{getColorWeight, templates};

// How far past the rim a surface must not continue, in metres.
const RIM_DISTANCE = 0.012;
// A surface beyond this cosine from the line of sight returns no depth.
const MIN_FACING = 0.2;

struct Observation {
  position: vec3f,
  normal: vec3f,
  // The cosine between the normal and the line of sight.
  facing: f32,
  // Zero where the image is empty.
  depth: f32,
  // How far the image's surface lies behind the point, in metres along the normal.
  gap: f32,
  // Between the two normals.
  cosine: f32,
  appearance: vec3f,
  // Whether the pixel has a colour and no depth.
  colorOnly: bool,
  color: u32,
}

fn observe(pose: mat4x4f, templatePosition: vec3f, templateNormal: vec3f) -> Observation {
  let position = transformPoint(pose, templatePosition);
  let normal = rotateVector(pose, templateNormal);
  let surfel = surfels[getPixelIndex(project(position))];
  let facing = -dot(normal, position) * inverseSqrt(dot(position, position) + 1e-12);
  // At a grazing angle, a distant surface must not pass for a near one.
  let gap = (surfel.depth - position.z) * max(facing, 0.4);
  let cosine = dot(normal, unpack4x8snorm(surfel.normal).xyz);
  let colorOnly = surfel.depth == 0.0 && surfel.appearance != 0u;
  return Observation(position, normal, facing, surfel.depth, gap, cosine, unpackAppearance(surfel.appearance), colorOnly, surfel.color);
}

fn observePoint(pose: mat4x4f, templateIndex: u32, index: u32) -> Observation {
  return observe(pose, templates[templateIndex].points[index].position, templates[templateIndex].points[index].normal);
}

// The observation at `distance` metres past a rim point, on the continued surface.
fn observeRim(pose: mat4x4f, templateIndex: u32, index: u32, distance: f32) -> Observation {
  let rim = templates[templateIndex].rim[index];
  return observe(pose, rim.position + distance * rim.outward, rim.normal);
}

// 1 at zero, and a half at `scale`.
fn computeKernel(squared: f32, scale: f32) -> f32 {
  return scale * scale / (scale * scale + squared);
}

// How well the surfaces coincide, from 0 to 1.
fn computeFit(observation: Observation, tolerance: f32) -> f32 {
  let relative = observation.gap / tolerance;
  return max(0.0, 1.0 - relative * relative) * saturate(2.0 * observation.cosine - 0.8);
}

// How clearly the thing ends between an observation inside its rim and one outside, from 0 to 1.
fn computeEdge(inner: Observation, outer: Observation, tolerance: f32, colorWeight: f32) -> f32 {
  let change = colorWeight * (inner.appearance - outer.appearance);
  let colorEdge = 1.0 - computeKernel(dot(change, change), 0.35);
  let depthEdge = select(saturate(outer.gap / tolerance - 0.5), 0.3, outer.colorOnly);
  return select(max(colorEdge, depthEdge), 1.0, outer.color == 0u);
}

// A quick score by which the search ranks poses. `toleranceScale` widens the depth tolerance.
fn scorePose(pose: mat4x4f, templateIndex: u32, maxPoints: u32, toleranceScale: f32) -> f32 {
  let colorWeight = getColorWeight(templateIndex);
  let tolerance = toleranceScale * computeTolerance(pose[2].w);
  let pointCount = min(maxPoints, templates[templateIndex].pointCount);
  var support = 0.0;
  var own = vec4f(0.0, 0.0, 0.0, 1e-6);
  var seen = vec3f();
  var products = vec3f();
  for (var i = pointCount; i > 0u; i--) {
    let observation = observePoint(pose, templateIndex, i - 1u);
    let expected = colorWeight * templates[templateIndex].points[i - 1u].appearance;
    let observed = colorWeight * observation.appearance;
    let change = (observed - expected) * COLOR_WEIGHTS;
    let facing = f32(observation.facing > MIN_FACING);
    let weight = facing * select(computeFit(observation, tolerance), 0.4, observation.colorOnly);
    let penalty = 0.2 * f32(observation.gap > tolerance) + 0.1 * f32(observation.color == 0u);
    support += weight * computeKernel(dot(change, change), 0.35) - facing * penalty;
    own += weight * vec4f(expected, 1.0);
    seen += weight * observed;
    products += weight * vec3f(dot(expected, expected), dot(observed, observed), dot(expected, observed));
  }
  let moments = (products - vec3f(dot(own.xyz, own.xyz), dot(seen, seen), dot(own.xyz, seen)) / own.w) / own.w;
  let correlation = moments.z * inverseSqrt((max(moments.x, 0.0) + 0.01) * (max(moments.y, 0.0) + 0.01));
  let rimCount = min(maxPoints / 6u, templates[templateIndex].rimCount);
  var outline = 0.0;
  for (var i = rimCount; i > 0u; i--) {
    let inner = observeRim(pose, templateIndex, i - 1u, -0.5 * RIM_DISTANCE);
    let outer = observeRim(pose, templateIndex, i - 1u, RIM_DISTANCE);
    outline += computeEdge(inner, outer, tolerance, colorWeight) / f32(rimCount);
  }
  // Few points correlate by chance.
  return support / f32(max(pointCount, 1u)) * (0.1 + outline) * exp(1.5 * correlation * own.w / (own.w + 12.0));
}
