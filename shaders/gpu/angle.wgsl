const PI = 3.141592653589793;

// The angle of (x, y) from the x axis, or 0 for the origin. WGSL does not define `atan2` where an argument is zero.
fn getPolarAngle(x: f32, y: f32) -> f32 {
  let isZero = abs(vec2f(x, y)) < vec2f(1e-30);
  let nonZero = select(vec2f(x, y), vec2f(1.0), isZero);
  let onAxis = select(0.5 * PI * sign(y), select(0.0, PI, nonZero.x < 0.0), isZero.y);
  return select(atan2(nonZero.y, nonZero.x), onAxis, any(isZero));
}
