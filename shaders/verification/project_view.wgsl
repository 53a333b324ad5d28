// Classifies every pixel of a view at one pose, as measure.wgsl does for a template's points, for a person to look at.

import package::gpu::slice::getThreadIndex;
import package::verification::color::{COLOR_WEIGHTS, unpackAppearance};
import package::verification::lens::{computeTolerance, project};
import package::verification::measure::MIN_COSINE;
import package::verification::observation::{observe, MIN_FACING};
import package::verification::seed::Seed;
import package::verification::surfel::Surfel;

// Zero stands for an empty pixel, and for a surface that faces away.
const CONFIRMED = 1u;
const HIDDEN = 2u;
const CONTRADICTED = 3u;
const UNDECIDED = 4u;
const DISCOLORED = 5u;

// Between the difference in appearance of noise, 0.1, and that of another colour, 1.
const MAX_COLOR_DIFFERENCE = 0.6;

struct ProjectedPoint { pixel: vec2f, depth: f32, colorAndState: u32 }

// Takes the view's camera frame into the scan's.
var<storage> viewPose: mat4x4f;
// Both have an element for each pixel of the view.
var<storage> viewSeeds: array<Seed>;
var<storage> viewSurfels: array<Surfel>;
var<uniform> pixelCount: u32;
// 1 if both the view and the scan have colour, else 0.
var<uniform> colorWeight: f32;
var<storage, read_write> projected: array<ProjectedPoint>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= pixelCount || viewSeeds[index].position.z == 0.0) { return; }
  let observation = observe(viewPose, viewSeeds[index].position, viewSeeds[index].normal);
  if (observation.facing <= MIN_FACING || observation.position.z <= 0.0) { return; }
  let tolerance = computeTolerance(observation.position.z);
  var state = UNDECIDED;
  if (observation.depth > 0.0) {
    if (observation.gap > tolerance) {
      state = CONTRADICTED;
    } else if (observation.gap < -tolerance) {
      state = HIDDEN;
    } else if (observation.cosine > MIN_COSINE) {
      let change = colorWeight * COLOR_WEIGHTS * (observation.appearance - unpackAppearance(viewSurfels[index].appearance));
      state = select(CONFIRMED, DISCOLORED, length(change) > MAX_COLOR_DIFFERENCE);
    }
  }
  let color = viewSurfels[index].color & 0xffffffu;
  projected[index] = ProjectedPoint(project(observation.position), observation.position.z, color | (state << 24u));
}
