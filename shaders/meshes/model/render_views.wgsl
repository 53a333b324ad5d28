// Draws each sample into the depth map of each view. Both sides of a surface are drawn, since a mesh may be open.

import package::meshes::model::batch::{enterModel, modelIndex};
import package::meshes::model::depth_maps::{createDepthKey, getCellSide, getMapIndex};
import package::meshes::model::{createNormalAxes, getViewDirection, models, SAMPLE_COUNT, unpackPoint, VIEW_COUNT};

const SAMPLES_PER_THREAD = 256u;

var<storage, read_write> depthMaps: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let threadIndex = enterModel(group, thread);
  let view = threadIndex % VIEW_COUNT;
  let first = threadIndex / VIEW_COUNT * SAMPLES_PER_THREAD;
  if (first >= SAMPLE_COUNT) { return; }
  let axes = createNormalAxes(getViewDirection(view));
  // The front of a thin wall wins over its back.
  let backOffset = min(2.0 * getCellSide(), models[modelIndex].radius);
  for (var i = 0u; i < SAMPLES_PER_THREAD; i++) {
    let sample = unpackPoint(models[modelIndex].samples[first + i], models[modelIndex].radius);
    let position = sample.position * axes;
    let height = position.z - backOffset * f32(dot(sample.normal, axes[2]) < 0.0);
    atomicMax(&depthMaps[getMapIndex(view, position)], createDepthKey(height, first + i));
  }
}
