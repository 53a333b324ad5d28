import package::geometry::images::frameCount;
import package::geometry::sample_mask::getFrameWordCount;
import package::gpu::slice::getThreadIndex;

var<storage> sampleMask: array<u32>;
var<storage, read_write> sampleCounts: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let word = getThreadIndex(thread);
  if (word < frameCount * getFrameWordCount()) { sampleCounts[word] = countOneBits(sampleMask[word]); }
}
