// One candidate pose for a pair of a batch's clouds, and the query points that it is evaluated on.

import package::gpu::integer::divide;
import package::gpu::random::getRandomBits;

struct Trial {
  pose: mat4x4f,
  queryStart: u32,
  queryCount: u32,
  viewStart: u32,
}

// The maximum number of query points. It is a multiple of 64, and the stride of `nearest`.
var<uniform> sampleCount: u32;

fn countTrialSamples(trial: Trial) -> u32 {
  return min(sampleCount, trial.queryCount);
}

// Stratified sampling, since a fixed step could alias with the rows of an image. Several kernels must
// choose the same point, so the arithmetic is on integers.
fn getSamplePoint(trial: Trial, sample: u32) -> u32 {
  if (trial.queryCount <= sampleCount) { return trial.queryStart + sample; }
  let run = divide(trial.queryCount, sampleCount);
  // A random fraction of 16 bits, times the point count.
  let fraction = getRandomBits(0u, sample) >> 16u;
  let jitter = fraction * (trial.queryCount >> 16u) + ((fraction * (trial.queryCount & 0xffffu)) >> 16u);
  return trial.queryStart + sample * run.x + divide(sample * run.y + jitter, sampleCount).x;
}
