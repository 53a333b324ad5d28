// Draws one mesh's triangles, from both sides, in two passes: the nearest depth of each pixel, then the triangle at that depth.
// One pipeline runs both, so that they round alike.

import package::geometry::alignment::pose::transformPoint;
import package::gpu::slice::getThreadIndex;

const MIN_DEPTH = 1e-4;

struct Instance { pose: mat4x4f, focal: vec2f, centre: vec2f }

var<storage> instance: Instance;
var<storage> positions: array<f32>;
var<storage> indices: array<u32>;
var<uniform> triangleCount: u32;
// Two to this power of threads share a triangle's rows. At most 6.
var<uniform> stripeBits: u32;
var<uniform> width: u32;
var<uniform> height: u32;
// Zero in the first pass. In the second, the id of the first triangle.
var<uniform> firstId: u32;
// Inverted bits of a depth, so that zero is empty and the maximum is the nearest.
var<storage, read_write> nearest: array<atomic<u32>>;
var<storage, read_write> triangleIds: array<atomic<u32>>;

fn readVertex(corner: u32) -> vec3f {
  let first = 3u * indices[corner];
  return transformPoint(instance.pose, vec3f(positions[first], positions[first + 1u], positions[first + 2u]));
}

fn projectVertex(vertex: vec3f) -> vec2f {
  return instance.centre + instance.focal * vertex.xy / max(vertex.z, MIN_DEPTH);
}

// The normal of the plane through the camera and an edge. Small triangles keep their precision in the difference.
fn computeEdgePlane(a: vec3f, b: vec3f) -> vec3f {
  return cross(a + b, b - a);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let triangle = getThreadIndex(thread) >> stripeBits;
  let stripeCount = 1u << stripeBits;
  if (triangle >= triangleCount) { return; }
  let a = readVertex(3u * triangle);
  let b = readVertex(3u * triangle + 1u);
  let c = readVertex(3u * triangle + 2u);
  if (max(a.z, max(b.z, c.z)) < MIN_DEPTH) { return; }
  let last = vec2f(vec2u(width, height)) - 1.0;
  let crossesCamera = min(a.z, min(b.z, c.z)) < MIN_DEPTH;
  let corners = mat3x2f(projectVertex(a), projectVertex(b), projectVertex(c));
  let low = select(max(ceil(min(corners[0], min(corners[1], corners[2])) - 1e-3), vec2f()), vec2f(), crossesCamera);
  let high = select(min(floor(max(corners[0], max(corners[1], corners[2])) + 1e-3), last), last, crossesCamera);
  let edges = mat3x3f(computeEdgePlane(b, c), computeEdgePlane(c, a), computeEdgePlane(a, b));
  for (var y = low.y + f32(thread.x % stripeCount); y <= high.y; y += f32(stripeCount)) {
    for (var x = low.x; x <= high.x; x += 1.0) {
      let weights = vec3f((vec2f(x, y) - instance.centre) / instance.focal, 1.0) * edges;
      let total = weights.x + weights.y + weights.z;
      // The margin closes the cracks that rounding opens between triangles.
      if (total == 0.0 || any(weights * sign(total) < vec3f(-1e-5 * abs(total)))) { continue; }
      let depth = dot(weights, vec3f(a.z, b.z, c.z)) / total;
      if (depth < MIN_DEPTH) { continue; }
      let pixel = u32(y) * width + u32(x);
      let bits = ~bitcast<u32>(depth);
      if (atomicMax(&nearest[pixel], bits) == bits && firstId > 0u) { atomicMax(&triangleIds[pixel], firstId + triangle); }
    }
  }
}
