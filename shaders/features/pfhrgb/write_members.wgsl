// Repeats the search of count_members, and writes the members class by class, in a deterministic order.

import package::features::pfhrgb::bundle::{BUNDLE, bundleSlots, createSearch, getMemberClass, LaneRange, Member, NO_KEYPOINT};
import package::geometry::batch::{normals, points};
import package::geometry::grid::{advanceSpan, entries};
import package::gpu::slice::getGroupIndex;

// For each bundle, class and thread.
var<storage, read_write> laneRanges: array<array<LaneRange, 32>>;
var<storage, read_write> members: array<Member>;
var<uniform> firstBundle: u32;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let slot = BUNDLE * firstBundle + getGroupIndex(group);
  if (bundleSlots[slot] == NO_KEYPOINT) { return; }
  let search = createSearch(slot);

  var spans = search.start;
  while (advanceSpan(search.cloud, &spans)) {
    for (var i = spans.begin + lane; i < spans.end; i += 32u) {
      let memberClass = getMemberClass(search, i);
      if (memberClass == 0u) { continue; }
      let range = laneRanges[search.firstClass + memberClass][lane];
      // The two kernels may round a distance at the radius differently. An unwritten member has no normal, so is ignored.
      if (range.next == range.end) { continue; }
      laneRanges[search.firstClass + memberClass][lane].next++;
      let index = entries[i].index;
      members[range.next] = Member(points[index].position, points[index].color, normals[index]);
    }
  }
}
