// A surface point with a descriptor of its surroundings that does not depend on rotation.

struct Seed {
  // z is zero where the image is empty.
  position: vec3f,
  // The logarithm of the share of the scan that has about this colour.
  colorFrequency: f32,
  normal: vec3f,
  // As in splat.wgsl.
  label: u32,
  // Two columns of colour, then one of shape.
  descriptor: mat3x4f,
}

fn compareDescriptors(a: mat3x4f, b: mat3x4f, colorWeight: f32) -> f32 {
  let gap = a - b;
  return colorWeight * (dot(gap[0], gap[0]) + dot(gap[1], gap[1])) + dot(gap[2], gap[2]);
}

// A right-handed frame whose third axis is the unit vector `normal`.
fn createTangentFrame(normal: vec3f) -> mat3x3f {
  let first = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.7)));
  return mat3x3f(first, cross(normal, first), normal);
}
