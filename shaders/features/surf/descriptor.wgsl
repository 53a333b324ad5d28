// The sums of a downsampled window's gradients in 4 × 4 blocks.

import package::features::surf::keypoint::isSelected;
import package::features::surf::window::windows;
import package::gpu::slice::getThreadIndex;

var<storage, read_write> rows: array<array<vec4f, 16>>;

// The six cells of a column that a block's five gradients touch.
fn getBlockCells(keypoint: u32, column: u32, blockRow: u32) -> array<f32, 6> {
  let low = windows[keypoint][column][blockRow];
  let high = windows[keypoint][column][blockRow + 1u];
  let shift = 8u * blockRow;
  let first = vec4f(vec4i((vec4u((low >> shift) | ((high << 8u) << (24u - shift))) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)));
  let rest = (vec2u(high, windows[keypoint][column][blockRow + 1u + blockRow / 3u]) >> ((shift + vec2u(0u, 8u)) % 32u)) & vec2u(255u);
  return array(first.x, first.y, first.z, first.w, f32(i32(rest.x)), f32(i32(rest.y)));
}

fn computeGaussian(index: u32) -> f32 {
  let offset = f32(index) - 9.5;
  return exp(-offset * offset / (2.0 * 3.3 * 3.3));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let keypoint = getThreadIndex(thread);
  if (!isSelected(keypoint)) { return; }
  var squares = 0.0;
  for (var block = 0u; block < 16u; block++) {
    let corner = 5u * vec2u(block % 4u, block / 4u);
    var sums = vec4f();
    var left = getBlockCells(keypoint, corner.x, block / 4u);
    for (var x = 0u; x < 5u; x++) {
      let right = getBlockCells(keypoint, corner.x + x + 1u, block / 4u);
      for (var y = 0u; y < 5u; y++) {
        let gradient = vec2f(right[y], left[y + 1u]) - left[y] + right[y + 1u] - vec2f(left[y + 1u], right[y]);
        sums += vec4f(gradient, abs(gradient)) * (computeGaussian(corner.x + x) * computeGaussian(corner.y + y));
      }
      left = right;
    }
    rows[keypoint][block] = sums;
    squares += dot(sums, sums);
  }
  for (var block = 0u; block < 16u; block++) { rows[keypoint][block] *= inverseSqrt(max(squares, 1e-20)); }
}
