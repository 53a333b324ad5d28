// Gives each point of a scan to the mesh whose surface is nearest, within that mesh's tolerance.

import package::geometry::alignment::pose::transformPoint;
import package::geometry::batch::points;
import package::gpu::slice::getThreadIndex;
import package::meshes::model::{computeSurfaceDistance, models};

struct Claim {
  // Takes the scan's points into the model's frame.
  pose: mat4x4f,
  modelIndex: u32,
  // What the claimed points get. Not zero.
  label: u32,
  // In metres.
  tolerance: f32,
}

// A table beside a mesh is within the tolerance too, so a point that is in no segment must be this much nearer.
const UNLABELLED_FACTOR = 3.0;

var<storage> claims: array<Claim>;
var<uniform> claimCount: u32;
var<uniform> firstPoint: u32;
var<uniform> pointCount: u32;
// As in splat.wgsl.
var<storage> pointLabels: array<u32>;
var<uniform> labelCount: u32;
var<storage, read_write> owners: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= pointCount) { return; }
  var least = 1.0;
  if (labelCount > 0u && pointLabels[firstPoint + index] == 0u) { least /= UNLABELLED_FACTOR; }
  for (var i = 0u; i < claimCount; i++) {
    let claim = claims[i];
    let position = transformPoint(claim.pose, points[firstPoint + index].position);
    if (length(position) > models[claim.modelIndex].radius + claim.tolerance) { continue; }
    let relative = computeSurfaceDistance(claim.modelIndex, position) / claim.tolerance;
    if (relative < least) {
      least = relative;
      owners[index] = claim.label;
    }
  }
}
