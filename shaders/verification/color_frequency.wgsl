// How common a colour is in the scan, from a sample of its seeds.

import package::verification::seed::Seed;

const SAMPLE_COUNT = 384u;
// The squared distance in appearance within which colours are alike.
const BANDWIDTH = 0.03;

var<storage, read_write> seeds: array<Seed>;
var<uniform> seedCount: u32;

// A logarithm. `appearance` is weighted by `COLOR_WEIGHTS`. The seeds within `radius` of `centre` are left out.
fn computeColorFrequency(appearance: vec3f, centre: vec3f, radius: f32) -> f32 {
  // With nothing else in the scan, a colour counts as rare.
  var total = vec2f(0.3, 25.0);
  // An odd step does not follow the columns of the lattice for long.
  let step = (seedCount / SAMPLE_COUNT) | 1u;
  for (var i = 0u; i < seedCount; i += step) {
    let change = seeds[i].descriptor[0].xyz - appearance;
    let isCounted = seeds[i].position.z > 0.0 && distance(seeds[i].position, centre) >= radius;
    total += f32(isCounted) * vec2f(exp(-dot(change, change) / BANDWIDTH), 1.0);
  }
  return log(total.x / total.y);
}
