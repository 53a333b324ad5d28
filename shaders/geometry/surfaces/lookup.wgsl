// Projective association between the surfaces of two frames.

import package::features::landmarks::surface::{decodeCell, Surface, SURFACE_COLUMNS, SURFACE_ROWS, SurfacePoint};
import package::geometry::alignment::pose::{createPose, inverseTransformPoint};
import package::gpu::integer::roundToIndex;

// A frame that a trial's pose is refined and verified against.
struct Reference {
  // Takes the trial's first reference into this one.
  pose: mat4x4f,
  slot: u32,
  trial: u32,
}

const SURFACE_SIZE = vec2f(f32(SURFACE_COLUMNS), f32(SURFACE_ROWS));

var<storage> surfaces: array<Surface>;
var<storage> references: array<Reference>;
var<uniform> querySlot: u32;

// A cell outside the surface has no depth.
fn readCell(slot: u32, lens: vec4f, cell: vec2f) -> SurfacePoint {
  let clamped = clamp(cell, vec2f(), SURFACE_SIZE - 1.0);
  let words = surfaces[slot].cells[roundToIndex(clamped.y * SURFACE_SIZE.x + clamped.x)];
  return decodeCell(lens, clamped, select(vec2u(), words, all(clamped == cell)));
}

// A point behind the camera projects outside the surface.
fn projectToCell(lens: vec4f, position: vec3f) -> vec2f {
  return select(vec2f(-9.0), round(position.xy / max(position.z, 1e-3) * lens.xy + lens.zw), position.z > 1e-3);
}

// The R2 low-discrepancy sequence: any run of samples covers the surface evenly.
fn getSampleCell(sample: f32) -> vec2f {
  return floor(fract(0.5 + sample * vec2f(0.75487767, 0.56984029)) * SURFACE_SIZE);
}

// The standard deviation in metres between two frames' points of one surface. A triangulating sensor's grows with depth squared.
fn computeNoise(depths: vec2f) -> f32 {
  return 0.005 + 0.002 * dot(depths, depths);
}

fn invertPose(pose: mat4x4f) -> mat4x4f {
  return createPose(mat3x3f(pose[0].xyz, pose[1].xyz, pose[2].xyz), inverseTransformPoint(pose, vec3f()));
}
