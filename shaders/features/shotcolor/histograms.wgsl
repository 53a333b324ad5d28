// 32 volumes around each keypoint, each with 11 bins of normals and 31 of colour difference.

import package::features::lab::convertToLab;
import package::geometry::batch::{isNormal, normals, points, TILE, tiles};
import package::geometry::grid::{advanceSpan, entries, isWithinRadius, iterateAroundPoint, radius};
import package::gpu::angle::{getPolarAngle, PI};
import package::gpu::integer::roundToIndex;
import package::gpu::reduce::{LANES, sumOverLanes};
import package::gpu::slice::getGroupIndex;

const LENGTH = 1344u;

var<storage> keypoints: array<u32>;
var<storage> frames: array<mat3x3f>;
var<storage, read_write> rows: array<array<f32, LENGTH>>;

// Fixed point, so that the order of the additions does not matter.
var<workgroup> histogram: array<atomic<u32>, LENGTH>;
var<private> unitWeight: f32;

// How a neighbour's vote is distributed between its own volume and the next along radius, inclination and azimuth.
struct VolumeWeights {
  volume: u32,
  volumeWeight: f32,
  adjacent: vec3u,
  adjacentWeights: vec3f,
}

fn computeVolumeWeights(local: vec3f) -> VolumeWeights {
  let rho = length(local) / radius;
  let outer = rho > 0.5;
  let upper = local.z > 0.0;
  let inclination = acos(clamp(local.z / length(local), -1.0, 1.0)) / PI;
  let onAxis = all(local.xy == vec2f());
  let azimuth = select(4.0 + getPolarAngle(local.x, local.y) * (4.0 / PI), 0.5, onAxis);
  let sector = clamp(ceil(azimuth) - 1.0, 0.0, 7.0);

  let offsets = vec3f(
    2.0 * (rho - select(0.25, 0.75, outer)),
    2.0 * (inclination - select(0.75, 0.25, upper)),
    azimuth - sector - 0.5,
  );
  let exists = vec3(abs(rho - 0.5) <= 0.25, abs(inclination - 0.5) <= 0.25, true);
  let volume = 4u * roundToIndex(sector) + 2u * u32(outer) + u32(upper);
  return VolumeWeights(
    volume,
    select(3.0, 2.0, onAxis) - dot(abs(offsets), vec3f(1.0)),
    vec3u(volume ^ 2u, volume ^ 1u, (volume + select(28u, 4u, offsets.z > 0.0)) % 32u),
    select(vec3f(), abs(offsets), exists),
  );
}

fn addWeight(index: u32, weight: f32) {
  if (weight > 0.0) { atomicAdd(&histogram[index], roundToIndex(weight * unitWeight)); }
}

fn addVote(weights: VolumeWeights, first: u32, bins: u32, value: f32) {
  let nearest = floor(value + 0.5);
  let offset = value - nearest;
  let bin = first + roundToIndex(nearest);
  let nearestBin = bin + bins * weights.volume;
  addWeight(nearestBin, weights.volumeWeight + 1.0 - abs(offset));
  addWeight(select(nearestBin - 1u, nearestBin + 1u, offset > 0.0), abs(offset));
  addWeight(bin + bins * weights.adjacent.x, weights.adjacentWeights.x);
  addWeight(bin + bins * weights.adjacent.y, weights.adjacentWeights.y);
  addWeight(bin + bins * weights.adjacent.z, weights.adjacentWeights.z);
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = getGroupIndex(group);
  let frame = frames[row];
  if (!isNormal(frame[2])) { return; }
  let cloud = tiles[keypoints[row] / TILE];
  let centre = points[keypoints[row]];
  let centreLab = convertToLab(centre.color);
  // A neighbour adds at most 4 to a bin.
  unitWeight = min(1e6, 1e9 / f32(cloud.count));

  var spans = iterateAroundPoint(cloud, centre.position);
  while (advanceSpan(cloud, &spans)) {
    for (var i = spans.begin + lane; i < spans.end; i += LANES) {
      let entry = entries[i];
      let d = entry.position - centre.position;
      if (!isWithinRadius(d) || dot(d, d) == 0.0) { continue; }
      let normal = normals[entry.index];
      if (!isNormal(normal)) { continue; }
      let weights = computeVolumeWeights(d * frame);
      let difference = dot(abs(convertToLab(points[entry.index].color) - centreLab), vec3f(1.0 / 300, 1.0 / 720, 1.0 / 720));
      addVote(weights, 0u, 11u, clamp(5.0 + 5.0 * dot(normal, frame[2]), 0.0, 10.0));
      addVote(weights, 352u, 31u, 30.0 * min(difference, 1.0));
    }
  }
  workgroupBarrier();

  var squares = 0.0;
  for (var bin = lane; bin < LENGTH; bin += LANES) {
    let value = f32(atomicLoad(&histogram[bin]));
    squares += value * value;
  }
  let scale = inverseSqrt(max(1.0, sumOverLanes(lane, vec4f(squares)).x));
  for (var bin = lane; bin < LENGTH; bin += LANES) {
    rows[row][bin] = scale * f32(atomicLoad(&histogram[bin]));
  }
}
