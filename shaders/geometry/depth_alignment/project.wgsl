// Projects each pixel of a depth image into the colour camera.

import package::geometry::camera::{Camera, computeDistortion, unproject};
import package::gpu::slice::getThreadIndex;

var<uniform> depthWidth: u32;
var<uniform> depthHeight: u32;
var<uniform> maxRayLength: f32;

var<storage, read> depthCamera: Camera;
var<storage, read> colorCamera: Camera;
// Its rows are this matrix's columns.
var<storage, read> depthToColor: mat4x4f;
// Two to a word.
var<storage, read> depths: array<u32>;
// The column, the row, and the depths from the colour and the depth camera. Zeros for a pixel that is not projected.
var<storage, read_write> vertices: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getThreadIndex(thread);
  if (pixel >= depthWidth * depthHeight) { return; }
  let reading = f32((depths[pixel >> 1u] >> (16u * (pixel & 1u))) & 0xffffu);
  if (reading == 0.0) { return; }
  let row = pixel / depthWidth;
  let point = vec4f(unproject(depthCamera, vec2f(vec2u(pixel - row * depthWidth, row)), reading), 1.0) * depthToColor;
  let depth = point.z * colorCamera.depthScale;
  if (depth < 1.0 || depth > 65534.0 || length(point.xy) > maxRayLength * point.z) { return; }
  let ray = point.xy / point.z;
  let distortion = computeDistortion(colorCamera, ray);
  vertices[pixel] = vec4f(colorCamera.centre + colorCamera.focal * (distortion.z * ray + distortion.xy), depth, reading);
}
