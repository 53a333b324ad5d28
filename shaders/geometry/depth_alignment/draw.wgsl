// Draws the triangles between neighbouring depth pixels into the colour camera's depth buffer.

import package::gpu::slice::getThreadIndex;

// A key is this minus a depth, so that the nearest surface has the largest key, and an empty pixel 0.
const KEY_OFFSET = 65536u;
// In colour pixels. It bounds a thread's work, whatever the calibration.
const MAX_TRIANGLE_SIZE = 64.0;
// Of a barycentric coordinate, so that rounding leaves no pixel between two triangles.
const EDGE_TOLERANCE = 1e-3;

var<uniform> depthWidth: u32;
var<uniform> depthHeight: u32;
var<uniform> colorWidth: u32;
var<uniform> colorHeight: u32;
var<uniform> maxDepthRatio: f32;

var<storage, read> vertices: array<vec4f>;
var<storage, read_write> keys: array<atomic<u32>>;

fn computeCross(a: vec2f, b: vec2f) -> f32 {
  return a.x * b.y - a.y * b.x;
}

// Returns whether the three vertices lie on one surface.
fn drawTriangle(a: vec4f, b: vec4f, c: vec4f) -> bool {
  let nearest = min(a.w, min(b.w, c.w));
  if (nearest == 0.0 || max(a.w, max(b.w, c.w)) > maxDepthRatio * nearest) { return false; }
  let ab = b - a;
  let ac = c - a;
  let area = computeCross(ab.xy, ac.xy);
  let first = max(ceil(min(a.xy, min(b.xy, c.xy)) - EDGE_TOLERANCE), vec2f(0.0));
  let corner = vec2f(vec2u(colorWidth, colorHeight)) - 1.0;
  let last = min(max(a.xy, max(b.xy, c.xy)) + EDGE_TOLERANCE, min(first + MAX_TRIANGLE_SIZE, corner));
  if (abs(area) < 1e-6 || any(first > last)) { return true; }
  for (var y = first.y; y <= last.y; y += 1.0) {
    for (var x = first.x; x <= last.x; x += 1.0) {
      let offset = vec2f(x, y) - a.xy;
      let weights = vec2f(computeCross(offset, ac.xy), computeCross(ab.xy, offset)) / area;
      if (min(min(weights.x, weights.y), 1.0 - weights.x - weights.y) >= -EDGE_TOLERANCE) {
        let depth = clamp(a.z + dot(weights, vec2f(ab.z, ac.z)) + 0.5, 1.0, 65534.0);
        atomicMax(&keys[u32(y) * colorWidth + u32(x)], KEY_OFFSET - u32(depth));
      }
    }
  }
  return true;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getThreadIndex(thread);
  if (pixel >= depthWidth * (depthHeight - 1u) || pixel % depthWidth == depthWidth - 1u) { return; }
  let topLeft = vertices[pixel];
  let topRight = vertices[pixel + 1u];
  let bottomLeft = vertices[pixel + depthWidth];
  let bottomRight = vertices[pixel + depthWidth + 1u];
  let isUpperDrawn = drawTriangle(topLeft, topRight, bottomRight);
  let isLowerDrawn = drawTriangle(topLeft, bottomRight, bottomLeft);
  if (isUpperDrawn || isLowerDrawn) { return; }
  // An end of that diagonal is missing or on another surface.
  if (!drawTriangle(topLeft, topRight, bottomLeft)) { drawTriangle(topRight, bottomRight, bottomLeft); }
}
