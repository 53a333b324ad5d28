// Seeded sampling without state: the same arguments always give the same bits.

fn hashWord(value: u32) -> u32 {
  var h = value * 0x9e3779b1u;
  h = (h ^ (h >> 15u)) * 0x2c1b3c6du;
  h = (h ^ (h >> 13u)) * 0x297a2d39u;
  return h ^ (h >> 16u);
}

fn getRandomBits(seed: u32, index: u32) -> u32 {
  return hashWord(hashWord(seed + 1u) + index);
}

// Strictly between 0 and 1.
fn convertToUnitFloat(bits: u32) -> f32 {
  return (f32(bits >> 9u) + 0.5) / 8388608.0;
}
