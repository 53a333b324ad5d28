// Second derivatives as weighted sums of box means, on a 9 × 9 template that is scaled to each layer of each octave.

import package::features::surf::integral_image::{sumBox, sumColumns, sumRows};
import package::gpu::integer::{roundToIndex, roundToIntegers};

struct BoxFilter {
  frame: u32,
  corner: vec2i,
  size: i32,
  third: i32,
  // The template's edges 1, 2, 5 and 7, rounded.
  edges: vec4i,
}

// `cell` is a column and row of the octave's grid, and a frame.
fn createFilter(octave: u32, layer: u32, cell: vec3u) -> BoxFilter {
  let size = i32((9u + 6u * layer) << octave);
  let corner = (vec2i(cell.xy) - i32(4u + 3u * layer)) * i32(1u << octave);
  let edges = roundToIntegers(vec4f(1.0, 2.0, 5.0, 7.0) * f32(size) / 9.0);
  return BoxFilter(cell.z, corner, size, i32(roundToIndex(f32(size) / 3.0)), edges);
}

// Dxx and Dyy.
fn computeCurvatures(f: BoxFilter) -> vec2f {
  let x = f.corner.x;
  let y = f.corner.y;
  let low = f.corner + f.edges.y;
  let high = f.corner + f.edges.w;
  let xx = sumRows(f.frame, x + f.size, low.y, high.y) - sumRows(f.frame, x, low.y, high.y) -
    3 * (sumRows(f.frame, x + 2 * f.third, low.y, high.y) - sumRows(f.frame, x + f.third, low.y, high.y));
  let yy = sumColumns(f.frame, y + f.size, low.x, high.x) - sumColumns(f.frame, y, low.x, high.x) -
    3 * (sumColumns(f.frame, y + 2 * f.third, low.x, high.x) - sumColumns(f.frame, y + f.third, low.x, high.x));
  return vec2f(vec2i(xx, yy)) / f32(f.third) / f32(f.edges.w - f.edges.y);
}

// The determinant of the Hessian, which is at most the product of the curvatures.
fn computeResponse(f: BoxFilter, curvature: vec2f) -> f32 {
  let square = vec2i(f.third);
  let boxes = sumBox(f.frame, f.corner + f.edges.xx, square) + sumBox(f.frame, f.corner + f.edges.zz, square) -
    sumBox(f.frame, f.corner + f.edges.xz, square) - sumBox(f.frame, f.corner + f.edges.zx, square);
  let xy = f32(boxes) / f32(f.third) / f32(f.third);
  return curvature.x * curvature.y - 0.81 * xy * xy;
}
