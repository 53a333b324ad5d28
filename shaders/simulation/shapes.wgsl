// Signed distances to household shapes. Each stands on the origin with y up; `size` is half its width, its
// height and half its depth.

const MUG = 0u;
const CAN = 1u;
const BOX = 2u;
const APPLE = 3u;
const PEAR = 4u;
const BOTTLE = 5u;

struct Model {
  size: vec3f,
  shape: u32,
  base: vec3f,
  pattern: u32,
  accent: vec3f,
  trim: vec3f,
  position: vec3f,
  // The cosine and sine of its rotation about the y axis.
  heading: vec2f,
}

fn computeSmoothMinimum(a: f32, b: f32, smoothness: f32) -> f32 {
  let h = max(smoothness - abs(a - b), 0.0) / smoothness;
  return min(a, b) - 0.25 * h * h * smoothness;
}

// `p` is a radius and a height.
fn getCylinderDistance(p: vec2f, radius: f32, bottom: f32, top: f32, rounding: f32) -> f32 {
  let d = vec2f(p.x - radius, abs(p.y - 0.5 * (top + bottom)) - 0.5 * (top - bottom)) + rounding;
  return min(max(d.x, d.y), 0.0) + length(max(d, vec2f())) - rounding;
}

fn getModelDistance(model: Model, p: vec3f) -> f32 {
  let r = model.size.x;
  let h = model.size.y;
  let q = vec2f(length(p.xz), p.y);
  switch model.shape {
    case MUG: {
      let wall = -computeSmoothMinimum(-getCylinderDistance(q, r, 0.0, h, 0.008), getCylinderDistance(q, r - 0.005, 0.008, 2.0 * h, 0.008), 0.002);
      let ring = length(vec2f(length(vec2f(p.x - r, 0.85 * (p.y - 0.52 * h))) - 0.26 * h, 0.7 * p.z)) - 0.0055;
      return computeSmoothMinimum(wall, max(ring, r - 0.003 - q.x), 0.004);
    }
    case CAN: {
      let body = computeSmoothMinimum(getCylinderDistance(q, r, 0.003, h - 0.007, 0.008), getCylinderDistance(q, r - 0.005, 0.0, h - 0.003, 0.001), 0.004);
      return min(body, length(q - vec2f(r - 0.006, h - 0.002)) - 0.002);
    }
    case BOX: {
      let d = abs(p - vec3f(0.0, 0.5 * h, 0.0)) - vec3f(r, 0.5 * h, model.size.z) + 0.002;
      return min(max(d.x, max(d.y, d.z)), 0.0) + length(max(d, vec3f())) - 0.002;
    }
    case APPLE: {
      // A torus so fat that only two dimples are left of its hole.
      let body = length(vec2f(q.x - 0.22 * r - 0.12 * (q.y - 0.5 * h), (q.y - 0.5 * h) * 1.56 * r / h)) - 0.78 * r;
      return min(0.85 * body, getCylinderDistance(q, 0.002, 0.5 * h, h + 0.01, 0.001));
    }
    case PEAR: {
      let body = computeSmoothMinimum(length(q - vec2f(0.0, r)) - r, length(q - vec2f(0.0, h - 0.48 * r)) - 0.48 * r, 0.03);
      return min(body, getCylinderDistance(q, 0.002, 0.5 * h, h + 0.014, 0.001));
    }
    default: {
      let oval = vec2f(length(p.xz * vec2f(model.size.z / r, 1.0)), p.y);
      let body = computeSmoothMinimum(getCylinderDistance(oval, model.size.z, 0.0, 0.72 * h, 0.012), getCylinderDistance(q, 0.01, 0.0, 0.9 * h, 0.002), 0.022);
      return min(body, getCylinderDistance(q, 0.014, 0.86 * h, h, 0.002));
    }
  }
}
