// Pairs of points that may be the same point of the world, and the poses that three of them give.

import package::geometry::alignment::pose::{createOrthonormalAxes, createPose, transformPoint};
import package::geometry::batch::getSquaredLength;

struct Correspondence { view: vec3f, tolerance: f32, query: vec3f }

// Three correspondences. A score of 0 marks a failed sample.
struct Hypothesis { triple: vec3u, score: f32 }

var<storage> correspondences: array<Correspondence>;
// Where each pair's correspondences start.
var<storage> pairStarts: array<u32>;
// For each pair: a multiple of 32.
var<uniform> hypothesisCount: u32;

fn computeTriplePose(triple: vec3u) -> mat4x4f {
  let a = correspondences[triple.x];
  let b = correspondences[triple.y];
  let c = correspondences[triple.z];
  let rotation = createOrthonormalAxes(b.query - a.query, c.query - a.query) * transpose(createOrthonormalAxes(b.view - a.view, c.view - a.view));
  return createPose(rotation, (a.query + b.query + c.query - rotation * (a.view + b.view + c.view)) / 3.0);
}

// Below 1 for an inlier.
fn computeRelativeError(pose: mat4x4f, c: Correspondence) -> f32 {
  return getSquaredLength(transformPoint(pose, c.view) - c.query) / (c.tolerance * c.tolerance);
}
