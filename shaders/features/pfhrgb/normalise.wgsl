import package::gpu::slice::getGroupIndex;

struct Keypoint {
  slot: u32,
  neighbourCount: u32,
}

// A 64-bit count for each bin, as a low and a high word.
struct Counts { bins: array<vec2u, 250> }
// Padded to a multiple of four values.
struct Row { bins: array<f32, 252> }

var<storage> keypoints: array<Keypoint>;
var<storage> counts: array<Counts>;
var<storage, read_write> rows: array<Row>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let keypoint = keypoints[getGroupIndex(group)];
  let n = f32(keypoint.neighbourCount);
  for (var bin = lane; bin < 250u; bin += 32u) {
    let count = vec2f(counts[keypoint.slot].bins[bin]);
    rows[getGroupIndex(group)].bins[bin] = (count.x + 4294967296.0 * count.y) * (100.0 / max(1.0, n * (n - 1.0)));
  }
}
