// A frame's colours as it holds them, three bytes for each pixel, and a word of padding.

var<storage> frameColors: array<u32>;

fn readFrameColor(pixelIndex: u32) -> u32 {
  let byte = 3u * pixelIndex;
  let shift = 8u * (byte % 4u);
  return ((frameColors[byte / 4u] >> shift) | ((frameColors[byte / 4u + 1u] << 8u) << (24u - shift))) & 0xffffffu;
}
