// Element `sample` of `sampleIndices(length, sampleCount)` in data/lists.ts, for 0 < sampleCount <= length.
fn getSampleIndex(sample: u32, sampleCount: u32, length: u32) -> u32 {
  let numerator = 2u * sample + 1u;
  let denominator = 2u * sampleCount;
  // In two terms, since `numerator * length` may overflow.
  return numerator * (length / denominator) + numerator * (length % denominator) / denominator;
}
