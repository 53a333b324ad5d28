// The normal of the plane that best fits a point's neighbours.

import package::geometry::batch::Cloud;
import package::geometry::grid::{advanceSpan, countIterations, entries, getEntryIndex, isWithinRadius, SpanIterator};
import package::geometry::symmetric::{addMoment, computePrincipalAxes, Moments};

// Moments are taken about the point itself: raw coordinates would cancel in f32.
fn accumulateEntry(moments: ptr<function, Moments>, centre: vec3f, i: u32, end: u32) {
  let offset = entries[min(i, end - 1u)].position - centre;
  addMoment(moments, offset, isWithinRadius(offset) & (i < end));
}

// `start` must cover the points in range.
fn fitNormal(cloud: Cloud, centre: vec3f, start: SpanIterator) -> vec3f {
  var m = Moments();
  var spans = start;
  while (advanceSpan(cloud, &spans)) {
    // Unrolled, since a loop iteration costs a software adapter more than a candidate does.
    for (var left = countIterations(spans, 4u); left > 0u; left--) {
      let i = getEntryIndex(spans, 4u, left);
      accumulateEntry(&m, centre, i, spans.end);
      accumulateEntry(&m, centre, i + 1u, spans.end);
      accumulateEntry(&m, centre, i + 2u, spans.end);
      accumulateEntry(&m, centre, i + 3u, spans.end);
    }
  }
  return computeNormal(cloud, centre, m);
}

// It is oriented by `cloud.facing`, and is zero with fewer than three points in range.
fn computeNormal(cloud: Cloud, centre: vec3f, m: Moments) -> vec3f {
  // Copies of one point, such as a sensor's 0 0 0, span no surface.
  if (m.count < 3.0 || all(m.squares == vec3f())) { return vec3f(); }
  let normal = computePrincipalAxes(m.squares - m.total * m.total / m.count, m.products - m.total * m.total.yzx / m.count).minor;
  return select(normal, -normal, cloud.facing * dot(normal, cloud.viewpoint - centre) < 0.0);
}
