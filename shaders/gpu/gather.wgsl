import package::gpu::slice::getThreadIndex;

var<storage> rows: array<u32>;
var<storage> indices: array<u32>;
var<storage, read_write> gathered: array<u32>;
var<uniform> indexCount: u32;
var<uniform> width: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index < indexCount * width) { gathered[index] = rows[indices[index / width] * width + index % width]; }
}
