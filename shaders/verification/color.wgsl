// The colour space of verification: log brightness, and two opponent chromas that hardly depend on brightness.

// Where exposure is not equalised, brightness counts less.
const COLOR_WEIGHTS = vec3f(0.5, 1.0, 1.0);

// `rgb` is from 0 to 1. The offset damps the noise of dark colours, and the root keeps pale hues apart.
fn computeAppearance(rgb: vec3f) -> vec3f {
  let total = rgb.r + rgb.g + rgb.b + 0.235;
  let chroma = vec2f(rgb.r - rgb.g, 0.85 * (0.5 * (rgb.r + rgb.g) - rgb.b)) / total;
  return vec3f(log(total), vec2f(6.0, 4.8) * chroma * inverseSqrt(1.0 + length(chroma) / 0.12));
}

fn packAppearance(appearance: vec3f) -> u32 {
  return pack4x8snorm(vec4f(0.5 * appearance, 1.0));
}

fn unpackAppearance(word: u32) -> vec3f {
  return 2.0 * unpack4x8snorm(word).xyz;
}
