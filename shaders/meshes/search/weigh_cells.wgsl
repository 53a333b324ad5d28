// How much each cell deserves a reference point for one task: by its area, and by how well its colour suits the mesh.

import package::gpu::integer::roundToIndex;
import package::gpu::slice::getThreadIndex;
import package::meshes::model::{computeMeshAppearance, models};
import package::meshes::search::cells::{cellCount, getCellPixel};
import package::meshes::search::task::{computeLikeness, computeScanAppearance, isOnSupport, tasks};
import package::verification::lens::{computeRay, getPixelIndex, lens};
import package::verification::surfel::surfels;

const PALETTE_SIZE = 32u;

var<uniform> taskIndex: u32;
var<storage, read_write> weights: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let cell = getThreadIndex(thread);
  let task = tasks[taskIndex];
  let pixel = getCellPixel(cell);
  let surfel = surfels[getPixelIndex(pixel)];
  let position = computeRay(pixel) * surfel.depth;
  let normal = unpack4x8snorm(surfel.normal).xyz;
  if (surfel.depth == 0.0 || isOnSupport(task, position, normal)) { return; }
  var likeness = 1.0 - task.colorWeight;
  let appearance = computeScanAppearance(task, surfel.color);
  for (var i = select(0u, PALETTE_SIZE, task.colorWeight > 0.0); i > 0u; i--) {
    let own = computeLikeness(appearance, computeMeshAppearance(models[task.modelIndex].keypoints[i].w));
    likeness += own * own / f32(PALETTE_SIZE);
  }
  // A distant pixel has more area, but a mesh of few pixels cannot be verified.
  let pixelCount = models[task.modelIndex].area * lens.focal * lens.focal / (4.0 * surfel.depth * surfel.depth);
  let area = min(1.0, 400.0 / pixelCount) * min(1.0, pixelCount / 200.0);
  weights[taskIndex * cellCount + cell] = roundToIndex(ceil(4096.0 * sqrt(likeness * area)));
}
