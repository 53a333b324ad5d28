// CIELab of a packed sRGB colour, with PCL's white point and limits.
fn convertToLab(color: u32) -> vec3f {
  let c = unpack4x8unorm(color).rgb;
  let rgb = select(c / 12.92, pow((c + 0.055) / 1.055, vec3f(2.4)), c > vec3f(0.04045));
  let xyz = vec3f(
    dot(rgb, vec3f(0.412453, 0.357580, 0.180423) / 0.95047),
    dot(rgb, vec3f(0.212671, 0.715160, 0.072169)),
    dot(rgb, vec3f(0.019334, 0.119193, 0.950227) / 1.08883),
  );
  let f = select(7.787 * xyz + 16.0 / 116.0, pow(max(xyz, vec3f(0.008856)), vec3f(1.0 / 3.0)), xyz > vec3f(0.008856));
  let chroma = clamp(vec2f(500.0 * (f.x - f.y), 200.0 * (f.y - f.z)), vec2f(-120.0), vec2f(120.0));
  return vec3f(min(100.0, 116.0 * f.y - 16.0), chroma);
}
