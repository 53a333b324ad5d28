import package::gpu::random::{convertToUnitFloat, hashWord};

fn hashCell(cell: vec3i) -> f32 {
  return convertToUnitFloat(hashWord(dot(vec3u(cell), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu))));
}

// Smooth noise in [0, 1), with features one unit apart.
fn computeValueNoise(p: vec2f, seed: i32) -> f32 {
  let cell = vec3i(vec2i(floor(p)), seed);
  let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(p));
  let low = mix(hashCell(cell), hashCell(cell + vec3i(1, 0, 0)), t.x);
  let high = mix(hashCell(cell + vec3i(0, 1, 0)), hashCell(cell + vec3i(1, 1, 0)), t.x);
  return mix(low, high, t.y);
}
