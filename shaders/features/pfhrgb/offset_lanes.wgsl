// A kernel of its own, since write_members has no free binding for the classes' starts.

import package::features::pfhrgb::bundle::{CHUNK, LaneRange};
import package::gpu::slice::getGroupIndex;

var<storage> firstChunks: array<u32>;
var<storage, read_write> laneRanges: array<array<LaneRange, 32>>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let offset = CHUNK * firstChunks[getGroupIndex(group)];
  let range = &laneRanges[getGroupIndex(group)][lane];
  *range = LaneRange(range.next + offset, range.end + offset);
}
