// OpenCV's rational model of a camera. A ray is x / z and y / z.

struct Camera {
  focal: vec2f,
  centre: vec2f,
  tangential: vec2f,
  depthScale: f32,
  // 1 if any coefficient is not 0.
  isDistorted: f32,
  // The coefficients of r², r⁴ and r⁶ in the radial factor.
  numerator: vec3f,
  denominator: vec3f,
}

const UNDISTORT_ITERATIONS = 20u;

// The tangential shift of `ray`, and its radial factor. The clamp keeps rays beyond the calibrated field finite.
fn computeDistortion(camera: Camera, ray: vec2f) -> vec3f {
  let r2 = min(dot(ray, ray), 16.0);
  let powers = r2 * vec3f(1.0, r2, r2 * r2);
  let radial = (1.0 + dot(camera.numerator, powers)) / max(1.0 + dot(camera.denominator, powers), 1e-3);
  let shift = 2.0 * dot(camera.tangential.yx, ray) * ray + r2 * camera.tangential.yx;
  return vec3f(shift, clamp(radial, 0.25, 4.0));
}

fn unproject(camera: Camera, pixel: vec2f, depth: f32) -> vec3f {
  let distorted = (pixel - camera.centre) / camera.focal;
  var ray = distorted;
  if (camera.isDistorted > 0.0) {
    for (var i = 0u; i < UNDISTORT_ITERATIONS; i++) {
      let distortion = computeDistortion(camera, ray);
      ray = (distorted - distortion.xy) / distortion.z;
    }
  }
  return vec3f(ray, 1.0) * (depth / camera.depthScale);
}
