// The lamps move with the camera, so `normal` and `view` are in the camera's frame.
fn shadePoint(albedo: vec3f, normal: vec3f, view: vec3f) -> vec3f {
  let key = normalize(vec3f(-0.5, -0.6, -0.65));
  let diffuse = 0.3 - 0.1 * normal.y + 0.72 * max(0.0, dot(normal, key));
  let gloss = 0.22 * pow(max(0.001, dot(normal, normalize(key - view))), 60.0);
  return albedo * diffuse + gloss;
}
