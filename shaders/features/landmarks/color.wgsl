// Colours relative to their frame's mean colour, which takes out exposure and white balance.

import package::geometry::images::{height, width};

// For each frame, the sums of its red, green and blue bytes.
var<storage> colorSums: array<vec4u>;

fn getRelativeColor(color: u32, frame: u32) -> vec3f {
  let mean = vec3f(colorSums[frame].xyz) / f32(width * height);
  return 255.0 * unpack4x8unorm(color).rgb / max(mean, vec3f(1.0));
}

// Log brightness, red against green, and yellow against blue.
fn computeLogColor(relative: vec3f) -> vec3f {
  let l = log(relative + 0.06);
  return vec3f((l.r + l.g + l.b) / 3.0, (l.r - l.g) * inverseSqrt(2.0), (l.r + l.g - 2.0 * l.b) * inverseSqrt(6.0));
}
