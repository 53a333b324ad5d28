import package::geometry::batch::{points, tiles};
import package::geometry::grid::iterateAroundPoint;
import package::geometry::plane_fit::fitNormal;
import package::geometry::planes::plane::{computeNoiseFactor, countSamples, MIN_TOLERANCE, Sample, samples};
import package::gpu::sampling::getSampleIndex;
import package::gpu::slice::getThreadIndex;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index >= countSamples()) { return; }
  let cloud = tiles[0];
  let position = points[getSampleIndex(index, countSamples(), cloud.count)].position;
  let normal = fitNormal(cloud, position, iterateAroundPoint(cloud, position));
  samples[index] = Sample(position, MIN_TOLERANCE * computeNoiseFactor(position), normal, 0u);
}
