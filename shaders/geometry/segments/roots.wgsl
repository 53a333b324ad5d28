import package::geometry::batch::tiles;
import package::gpu::reduce::NONE;
import package::gpu::slice::getThreadIndex;

var<storage> parents: array<u32>;
var<storage, read_write> coreRoots: array<u32>;
// For each root, its points away from creases.
var<storage, read_write> coreSizes: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let point = getThreadIndex(thread);
  if (point >= tiles[0].count) { return; }
  var root = parents[point];
  if (root != NONE) {
    while (parents[root] != root) { root = parents[root]; }
    atomicAdd(&coreSizes[root], 1u);
  }
  coreRoots[point] = root;
}
