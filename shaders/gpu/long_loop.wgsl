import package::gpu::slice::getGroupIndex;

var<storage, read_write> results: array<u32>;
var<uniform> iterationCount: u32;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
  for (var iteration = 0u; iteration < iterationCount; iteration++) { results[getGroupIndex(group)] += 1u; }
}
