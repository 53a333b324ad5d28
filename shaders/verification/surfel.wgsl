// One pixel of a range image. Each field is zero where it was not measured: a pixel may have a colour and no depth.

struct Surfel {
  depth: f32,
  // Signed bytes. It faces the camera.
  normal: u32,
  appearance: u32,
  // Its high byte is 1 more than the label of splat.wgsl.
  color: u32,
}

var<storage> surfels: array<Surfel>;
