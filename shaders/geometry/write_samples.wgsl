import package::geometry::batch::Point;
import package::geometry::images::{frameCount, height, width};
import package::geometry::sample_mask::getFrameWordCount;
import package::gpu::integer::divide;
import package::gpu::slice::getThreadIndex;

var<storage> pixelPoints: array<Point>;
var<storage> sampleMask: array<u32>;
// How many pixels are kept before each word.
var<storage> sampleOffsets: array<u32>;
var<storage> cloudStarts: array<u32>;
var<storage, read_write> points: array<Point>;
var<storage, read_write> pixelIndices: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let word = getThreadIndex(thread);
  let frameAndWord = divide(word, getFrameWordCount());
  let frame = frameAndWord.x;
  if (frame >= frameCount) { return; }
  let end = cloudStarts[frame] + sampleOffsets[word + 1u] - sampleOffsets[word - frameAndWord.y];
  var bits = sampleMask[word];
  for (var left = countOneBits(bits); left > 0u; left--) {
    let pixel = 32u * frameAndWord.y + countTrailingZeros(bits);
    bits &= bits - 1u;
    points[end - left] = pixelPoints[frame * width * height + pixel];
    pixelIndices[end - left] = pixel;
  }
}
