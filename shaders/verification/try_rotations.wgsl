// A matched point with its normal leaves one rotation free. Each thread tries them all for one match.

import package::geometry::alignment::pose::createPose;
import package::gpu::angle::PI;
import package::gpu::slice::getGroupIndex;
import package::verification::observation::scorePose;
import package::verification::hypothesis::Hypothesis;
import package::verification::seed::{createTangentFrame, Seed};
import package::verification::templates::templates;

const ROTATION_COUNT = 16;


var<storage> seeds: array<Seed>;
// For each template.
var<uniform> matchCount: u32;
var<storage> matches: array<vec2u>;
var<storage, read_write> hypotheses: array<Hypothesis>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let templateIndex = getGroupIndex(group) / (matchCount / 32u);
  let index = 32u * getGroupIndex(group) + thread.x;
  let seed = seeds[matches[index].x];
  var best = Hypothesis(mat4x4f(), -1.0);
  if (seed.position.z > 0.0) {
    let point = templates[templateIndex].points[matches[index].y];
    let toTangent = transpose(createTangentFrame(point.normal));
    let fromTangent = createTangentFrame(seed.normal);
    for (var step = 0; step < ROTATION_COUNT; step++) {
      // Matches start at different angles, so that together they try more.
      let angle = (f32(step) + fract(0.618034 * f32(index % matchCount))) * (2.0 * PI / f32(ROTATION_COUNT));
      let rotation = fromTangent * mat3x3f(cos(angle), sin(angle), 0, -sin(angle), cos(angle), 0, 0, 0, 1) * toTangent;
      let pose = createPose(rotation, seed.position - rotation * point.position);
      let score = scorePose(pose, templateIndex, 16u, 2.5);
      if (score > best.score) { best = Hypothesis(pose, score); }
    }
    if (best.score > 0.0) { best.score = scorePose(best.pose, templateIndex, 48u, 2.5); }
  }
  hypotheses[index] = best;
}
