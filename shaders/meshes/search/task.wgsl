// One mesh that is looked for in one range image.

import package::meshes::model::models;
import package::verification::color::computeAppearance;

struct Task {
  // The planes that are too large to belong to the mesh, as columns. An unused one is (0, 0, 0, 1000).
  supports: mat4x4f,
  // Multiplies the scan's colours.
  gain: vec3f,
  modelIndex: u32,
  // 1 if the scan has colour, else 0.
  scanColorWeight: f32,
  // 1 if both mesh and scan have colour, else 0.
  colorWeight: f32,
  // 1 if the scan holds one thing and nothing else, else 0.
  isCutOut: f32,
}

var<storage> tasks: array<Task>;
// From measure_noise.wgsl.
var<storage> noiseScale: f32;

// The largest usual error of a consumer sensor, in metres.
fn computeTypicalNoise(depth: f32) -> f32 {
  return 0.002 + 0.0025 * min(depth * depth, 6.0);
}

fn computeSensorNoise(depth: f32) -> f32 {
  return noiseScale * computeTypicalNoise(depth);
}

// The sensor's error, and the mesh's own. In metres.
fn computeMeshTolerance(modelIndex: u32, depth: f32) -> f32 {
  return computeSensorNoise(depth) + 0.012 * models[modelIndex].diameter;
}

fn isOnSupport(task: Task, position: vec3f, normal: vec3f) -> bool {
  let isNear = abs(vec4f(position, 1.0) * task.supports) < vec4f(1.5 * computeSensorNoise(position.z));
  return any(isNear & (abs(vec4f(normal, 0.0) * task.supports) > vec4f(0.7)));
}

fn computeScanAppearance(task: Task, color: u32) -> vec3f {
  return computeAppearance(task.gain * unpack4x8unorm(color).rgb);
}

// From 0 to 1. Brightness counts little, since it depends on the lights.
fn computeLikeness(a: vec3f, b: vec3f) -> f32 {
  let change = (a - b) * vec3f(0.3, 1.0, 1.0);
  return 0.16 / (0.16 + dot(change, change));
}
