import package::gpu::slice::getThreadIndex;

// A row for each centre.
var<storage> distances: array<f32>;
var<storage, read_write> words: array<u32>;
var<storage, read_write> changed: atomic<u32>;
var<uniform> rowCount: u32;
var<uniform> wordCount: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = getThreadIndex(thread);
  if (row >= rowCount) { return; }
  var nearest = 0u;
  var minDistance = distances[row];
  for (var word = 1u; word < wordCount; word++) {
    let distance = distances[word * rowCount + row];
    nearest = select(nearest, word, distance < minDistance);
    minDistance = min(minDistance, distance);
  }
  if (words[row] != nearest) { atomicAdd(&changed, 1u); }
  words[row] = nearest;
}
