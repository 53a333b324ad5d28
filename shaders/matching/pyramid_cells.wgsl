import package::gpu::slice::getThreadIndex;

var<storage> rows: array<f32>;
// The finest cell of each rounded value, computed in float64.
var<storage> cellTable: array<u32>;
var<storage, read_write> cells: array<u32>;
var<uniform> count: u32;
var<uniform> scale: f32;
var<uniform> largestValue: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = getThreadIndex(thread);
  if (index < count) { cells[index] = cellTable[min(u32(rows[index] * scale + 0.5), largestValue)]; }
}
