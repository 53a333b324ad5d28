// A bit for each pixel that a frame's sample keeps. Each frame starts on a word.

import package::geometry::images::{height, width};

var<storage, read_write> sampleMask: array<atomic<u32>>;

fn getFrameWordCount() -> u32 {
  return (width * height + 31u) / 32u;
}

fn markSample(frame: u32, pixel: u32) {
  atomicOr(&sampleMask[frame * getFrameWordCount() + pixel / 32u], 1u << (pixel % 32u));
}
