// Stores the distinct results of register_to_self.wgsl, with a stricter and more precise overlap.

import package::geometry::alignment::pose::transformPoint;
import package::meshes::model::batch::{batchIndex, enterModel, modelIndex};
import package::meshes::model::{computeSurfaceDistance, models, SYMMETRY_COUNT, unpackPoint};
import package::verification::hypothesis::{Hypothesis, starts};

// A motion that keeps less of the surface is not confused with the identity.
const MIN_OVERLAP = 0.55;
const POINT_COUNT = 1024u;
// In diameters. A designed symmetry holds this well. The nearly symmetric poses of a scanned mesh are each measured.
const TOLERANCE = 0.0025;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let threadIndex = enterModel(group, thread);
  let start = starts[batchIndex * SYMMETRY_COUNT + threadIndex];
  if (start.score < MIN_OVERLAP) { return; }
  var count = 1.0;
  for (var i = 1u; i < POINT_COUNT; i++) {
    let position = transformPoint(start.pose, unpackPoint(models[modelIndex].samples[i], models[modelIndex].radius).position);
    count += f32(computeSurfaceDistance(modelIndex, position) < TOLERANCE * models[modelIndex].diameter);
  }
  models[modelIndex].symmetries[threadIndex] = Hypothesis(start.pose, count / f32(POINT_COUNT));
}
