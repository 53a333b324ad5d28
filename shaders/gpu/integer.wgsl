// Lavapipe converts floats to integers, and divides integers, one lane at a time. Hot loops use these instead.

// Adding this to an integer-valued float leaves it in the low bits of the sum.
const ROUNDING_BIAS = 12582912.0;

// The nearest integers, for values within ±2²². Without `round`, a compiler may merge the sum with the caller's.
fn roundToIntegers(values: vec4f) -> vec4i {
  return bitcast<vec4i>(round(values) + ROUNDING_BIAS) - bitcast<i32>(f32(ROUNDING_BIAS));
}

fn roundToIndex(value: f32) -> u32 {
  return u32(roundToIntegers(vec4f(value)).x);
}

// Quotient and remainder, for a quotient below 2²⁰.
fn divide(dividend: u32, divisor: u32) -> vec2u {
  let estimate = roundToIndex(f32(dividend) / f32(divisor));
  let quotient = estimate - u32(estimate * divisor > dividend);
  return vec2u(quotient, dividend - quotient * divisor);
}
