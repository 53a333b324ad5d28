import package::geometry::batch::{Cloud, getSquaredLength};
import package::geometry::grid::{convertToCells, entries, getCellSlot, getRowOffset, getSlotStart, radius};
import package::gpu::reduce::NONE;

// The cloud's nearest point within the grid's radius, or NONE. Cells beyond the nearest so far are skipped.
fn findNearestPoint(cloud: Cloud, position: vec3f) -> u32 {
  let coordinates = convertToCells(position);
  let cell = vec3i(floor(coordinates));
  // The distances to the cells on either side, and a little less for rounding.
  let below = max(fract(coordinates) - 0.005, vec3f()) * radius;
  let above = max(0.995 - fract(coordinates), vec3f()) * radius;
  let end = cloud.start + cloud.count;
  var minSquaredDistance = radius * radius;
  var nearest = NONE;
  for (var row = 0u; row < 9u; row++) {
    let step = getRowOffset(row);
    let margin = minSquaredDistance - getSquaredLength(select(vec3f(), select(below, above, step > vec3i()), step != vec3i()));
    if (margin <= 0.0) { continue; }
    let first = getCellSlot(cloud, cell + step - vec3i(i32(below.x * below.x < margin), 0, 0));
    let last = getCellSlot(cloud, cell + step + vec3i(i32(above.x * above.x < margin), 0, 0));
    // A row that runs over the end of the table wraps around to its start.
    let stop = getSlotStart(cloud, last + 1u) + select(0u, cloud.count, last < first);
    for (var left = stop - getSlotStart(cloud, first); left > 0u; left--) {
      let i = stop - left - select(0u, cloud.count, stop - left >= end);
      let squared = getSquaredLength(entries[i].position - position);
      var isNearer = squared < minSquaredDistance;
      if ((squared == minSquaredDistance) & (nearest != NONE)) { isNearer = entries[i].index < entries[nearest].index; }
      nearest = select(nearest, i, isNearer);
      minSquaredDistance = min(minSquaredDistance, squared);
    }
  }
  if (nearest == NONE) { return NONE; }
  return entries[nearest].index;
}
