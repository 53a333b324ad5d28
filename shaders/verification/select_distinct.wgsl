// Keeps each template's best poses that differ from each other.

import package::geometry::alignment::pose::transformPoint;
import package::gpu::slice::getThreadIndex;
import package::verification::hypothesis::Hypothesis;
import package::verification::templates::templates;

// Further poses at one location would displace other instances.
const LOCATION_PENALTY = 0.87;
// The trace of a rotation by 20°.
const SAME_ROTATION = 2.88;
// This many poses are kept whatever their scores.
const MIN_KEPT = 3u;

var<uniform> templateCount: u32;
var<uniform> startCount: u32;
var<uniform> keptCount: u32;
// What further poses must score.
var<uniform> minScore: f32;
// Their scores are overwritten.
var<storage, read_write> starts: array<Hypothesis>;
var<storage, read_write> hypotheses: array<Hypothesis>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let templateIndex = getThreadIndex(thread);
  if (templateIndex >= templateCount) { return; }
  let radius = templates[templateIndex].radius;
  let first = templateIndex * startCount;
  for (var rank = 0u; rank < keptCount; rank++) {
    var best = first;
    for (var i = first + 1u; i < first + startCount; i++) { best = select(best, i, starts[i].score > starts[best].score); }
    let kept = starts[best];
    if (rank >= MIN_KEPT && kept.score < minScore) { return; }
    hypotheses[templateIndex * keptCount + rank] = kept;
    for (var i = first; i < first + startCount; i++) {
      let pose = starts[i].pose;
      let shift = distance(transformPoint(pose, vec3f()), transformPoint(kept.pose, vec3f()));
      let trace = dot(pose[0].xyz, kept.pose[0].xyz) + dot(pose[1].xyz, kept.pose[1].xyz) + dot(pose[2].xyz, kept.pose[2].xyz);
      let isDuplicate = shift < 0.4 * radius && trace > SAME_ROTATION;
      starts[i].score *= select(select(1.0, LOCATION_PENALTY, shift < 1.5 * radius), 0.0, isDuplicate);
    }
  }
}
