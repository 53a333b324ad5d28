// A frame in runs of 64 pixels of a row. A workgroup takes a run, and each of its threads two adjacent pixels.

import package::geometry::camera::Camera;
import package::geometry::images::width;

const RUN_PIXELS = 64u;

struct Run {
  x: u32,
  y: u32,
  firstPoint: u32,
  // A bit for each thread whose left, or right, pixel is a point.
  lefts: u32,
  rights: u32,
}

struct Pair {
  // Of the left pixel.
  pixel: vec2u,
  // Zero for a pixel that is no point.
  depth: vec2f,
  // The two pixels' indices in the batch.
  points: vec2u,
}

var<storage> camera: Camera;
// Two pixels to a word, in rows of whole words.
var<storage> depths: array<u32>;
var<storage> runs: array<Run>;
var<uniform> cloudStart: u32;

fn getRowWordCount() -> u32 {
  return (width + 1u) / 2u;
}

fn getDepthPair(word: u32) -> vec2f {
  let both = depths[word];
  return vec2f(vec2i(vec2u(both & 0xffffu, both >> 16u)));
}

fn getPixelPair(run: Run, lane: u32) -> Pair {
  let pixel = vec2u(run.x + 2u * lane, run.y);
  let before = countOneBits(vec2u(run.lefts, run.rights) & vec2u((1u << lane) - 1u));
  let depth = select(vec2f(), getDepthPair(pixel.y * getRowWordCount() + min(pixel.x, width - 1u) / 2u), pixel.x < width);
  let left = cloudStart + run.firstPoint + before.x + before.y;
  return Pair(pixel, depth, vec2u(left, left + u32(depth.x > 0.0)));
}
