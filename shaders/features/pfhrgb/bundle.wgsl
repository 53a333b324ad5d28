// Nearby keypoints share most of their point pairs, so up to four form a bundle. A bundle's points fall into
// classes, by the set of keypoints that they neighbour, and a pair is counted once for all keypoints that it neighbours.

import package::geometry::batch::{Cloud, isNormal, normals, points, TILE, tiles};
import package::geometry::grid::{entries, isWithinRadius, iterateAroundPoint, SpanIterator};

const BUNDLE = 4u;
const CLASSES = 16u;
const CHUNK = 32u;
const NO_KEYPOINT = 0xffffffffu;

// A class is stored in chunks of 32 members. Those that pad its last chunk have no normal.
struct Member {
  position: vec3f,
  color: u32,
  normal: vec3f,
}

// A chunk's colours as bit planes: one word for each bit of each channel, one bit for each member.
struct Planes {
  channels: array<array<vec4u, 2>, 3>,
  present: u32,
}
const PLANES_WORDS = 28u;

// The indices that one thread's members of one class take, from `next` up to `end`.
struct LaneRange { next: u32, end: u32 }

// Four point indices for each bundle.
var<storage> bundleSlots: array<u32>;

// One keypoint's search for the points that neighbour it and no earlier keypoint of its bundle.
struct Search { cloud: Cloud, centres: mat4x3f, k: u32, firstClass: u32, start: SpanIterator }

fn getCentre(slot: u32) -> vec3f {
  let empty = bundleSlots[slot] == NO_KEYPOINT;
  return select(points[select(bundleSlots[slot], 0u, empty)].position, vec3f(1e18), empty);
}

fn createSearch(slot: u32) -> Search {
  let first = slot - slot % BUNDLE;
  let cloud = tiles[bundleSlots[slot] / TILE];
  let centres = mat4x3f(getCentre(first), getCentre(first + 1u), getCentre(first + 2u), getCentre(first + 3u));
  return Search(cloud, centres, slot % BUNDLE, slot / BUNDLE * CLASSES, iterateAroundPoint(cloud, getCentre(slot)));
}

// A point's class, as one bit for each keypoint, or 0 unless the search's keypoint is the first of them.
fn getMemberClass(search: Search, entry: u32) -> u32 {
  let position = entries[entry].position;
  let centres = search.centres;
  let near = u32(isWithinRadius(position - centres[0])) | (u32(isWithinRadius(position - centres[1])) << 1u) |
    (u32(isWithinRadius(position - centres[2])) << 2u) | (u32(isWithinRadius(position - centres[3])) << 3u);
  return select(0u, near, isFirstKeypoint(search.k, near) && isNormal(normals[entries[entry].index]));
}

fn isFirstKeypoint(k: u32, keypointSet: u32) -> bool {
  return (keypointSet & ((2u << k) - 1u)) == 1u << k;
}
