// One workgroup for each keypoint counts the members of the classes whose first keypoint it is.

import package::features::pfhrgb::bundle::{bundleSlots, CLASSES, createSearch, getMemberClass, isFirstKeypoint, LaneRange, NO_KEYPOINT};
import package::geometry::grid::advanceSpan;
import package::gpu::slice::getGroupIndex;

// For each bundle and class: its size, and the range of each thread's members in it.
var<storage, read_write> classSizes: array<u32>;
var<storage, read_write> laneRanges: array<array<LaneRange, 32>>;

var<workgroup> laneCounts: array<array<u32, 32>, CLASSES>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let slot = getGroupIndex(group);
  if (bundleSlots[slot] == NO_KEYPOINT) { return; }
  let search = createSearch(slot);

  var spans = search.start;
  while (advanceSpan(search.cloud, &spans)) {
    for (var i = spans.begin + lane; i < spans.end; i += 32u) {
      let memberClass = getMemberClass(search, i);
      if (memberClass != 0u) { laneCounts[memberClass][lane]++; }
    }
  }
  workgroupBarrier();

  if (lane >= CLASSES || !isFirstKeypoint(search.k, lane)) { return; }
  var size = 0u;
  for (var other = 0u; other < 32u; other++) {
    laneRanges[search.firstClass + lane][other] = LaneRange(size, size + laneCounts[lane][other]);
    size += laneCounts[lane][other];
  }
  classSizes[search.firstClass + lane] = size;
}
