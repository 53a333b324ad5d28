// Poses are row-major, so a matrix's columns here are the pose's rows.

fn createPose(rotation: mat3x3f, translation: vec3f) -> mat4x4f {
  let rows = transpose(rotation);
  return mat4x4f(vec4f(rows[0], translation.x), vec4f(rows[1], translation.y), vec4f(rows[2], translation.z), vec4f(0.0, 0.0, 0.0, 1.0));
}

fn transformPoint(pose: mat4x4f, position: vec3f) -> vec3f {
  return (vec4f(position, 1.0) * pose).xyz;
}

fn rotateVector(pose: mat4x4f, direction: vec3f) -> vec3f {
  return (vec4f(direction, 0.0) * pose).xyz;
}

fn inverseTransformPoint(pose: mat4x4f, position: vec3f) -> vec3f {
  return (pose * vec4f(position - transformPoint(pose, vec3f()), 0.0)).xyz;
}

// Orthonormal axes: the first along `x`, the second towards `y`.
fn createOrthonormalAxes(x: vec3f, y: vec3f) -> mat3x3f {
  let along = normalize(x);
  let up = normalize(cross(x, y));
  return mat3x3f(along, cross(up, along), up);
}
