// A query point and its nearest point in the transformed view.

import package::geometry::alignment::pose::{rotateVector, transformPoint};
import package::geometry::alignment::trial::{getSamplePoint, sampleCount, Trial};
import package::geometry::batch::{isNormal, normals, points};
import package::gpu::reduce::NONE;

struct PointPair {
  isValid: bool,
  // The cosine between the two normals.
  normalCosine: f32,
  // The query's point, and the offset from it to the view's point.
  position: vec3f,
  offset: vec3f,
  // The view's normal and its gradient of brightness.
  normal: vec3f,
  gradient: vec3f,
  // How much brighter the view is at the query's point.
  brightnessDifference: f32,
}

var<storage> nearest: array<u32>;
var<storage> gradients: array<vec4f>;

fn getPointPair(trial: Trial, trialIndex: u32, sample: u32) -> PointPair {
  let viewPoint = nearest[trialIndex * sampleCount + sample];
  if (viewPoint == NONE || !isNormal(normals[viewPoint])) { return PointPair(); }
  let point = getSamplePoint(trial, sample);
  let position = points[point].position;
  let offset = transformPoint(trial.pose, points[viewPoint].position) - position;
  let normal = rotateVector(trial.pose, normals[viewPoint]);
  let gradient = rotateVector(trial.pose, gradients[viewPoint].xyz);
  let brightnessDifference = gradients[viewPoint].w - dot(gradient, offset) - gradients[point].w;
  return PointPair(true, dot(normal, normals[point]), position, offset, normal, gradient, brightnessDifference);
}
