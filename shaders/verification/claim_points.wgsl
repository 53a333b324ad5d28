// Gives each point of a scan to the first accepted pose whose template covers it.

import package::geometry::alignment::pose::transformPoint;
import package::geometry::batch::points;
import package::gpu::slice::getThreadIndex;
import package::verification::lens::computeTolerance;
import package::verification::templates::{computeDepthGap, templates};

struct Claim {
  // Takes the scan's points into the template's frame.
  pose: mat4x4f,
  templateIndex: u32,
  depth: f32,
}

var<storage> claims: array<Claim>;
var<uniform> claimCount: u32;
var<uniform> pointCount: u32;
// The low byte is kept. The index of the claim plus 1 is written above it.
var<storage, read_write> pointLabels: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= pointCount) { return; }
  let position = points[index].position;
  var owner = 0u;
  for (var i = claimCount; i > 0u; i--) {
    let claim = claims[i - 1u];
    let local = transformPoint(claim.pose, position);
    if (length(local) > 3.0 * templates[claim.templateIndex].radius) { continue; }
    if (abs(computeDepthGap(claim.templateIndex, local)) < 1.5 * computeTolerance(claim.depth)) { owner = i; }
  }
  pointLabels[index] |= owner << 8u;
}
