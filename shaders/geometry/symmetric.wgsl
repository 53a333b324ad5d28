// Symmetric 3 × 3 matrices.

// `offDiagonal` holds xy, yz and zx.
fn createSymmetric(diagonal: vec3f, offDiagonal: vec3f) -> mat3x3f {
  return mat3x3f(diagonal.x, offDiagonal.x, offDiagonal.z, offDiagonal.x, diagonal.y, offDiagonal.y, offDiagonal.z, offDiagonal.y, diagonal.z);
}

fn computeAdjugate(m: mat3x3f) -> mat3x3f {
  return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// Sums over vectors v: of v, of the diagonal and the off-diagonal of v vᵀ, and of 1.
struct Moments { total: vec3f, squares: vec3f, products: vec3f, count: f32 }

fn addMoment(moments: ptr<function, Moments>, vector: vec3f, isIncluded: bool) {
  let v = select(vec3f(), vector, isIncluded);
  moments.total += v;
  moments.squares += v * v;
  moments.products += v * v.yzx;
  moments.count += f32(isIncluded);
}

struct Axes {
  // Unit eigenvectors of the largest and the smallest eigenvalue.
  major: vec3f,
  minor: vec3f,
}

// Jacobi rotations, which stay accurate in f32 where closed forms do not.
fn computePrincipalAxes(diagonal: vec3f, offDiagonal: vec3f) -> Axes {
  let trace = diagonal.x + diagonal.y + diagonal.z;
  let scale = select(1.0, trace, trace > 1e-30);
  var d = diagonal / scale;
  var o = offDiagonal / scale;
  var v = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);
  // Each step zeroes xy, then renames the axes so that the next step takes another pair.
  for (var iteration = 0; iteration < 15 && any(abs(o) > vec3f(1e-12)); iteration++) {
    let difference = d.y - d.x;
    let t = 2.0 * o.x * select(-1.0, 1.0, difference >= 0.0) / (abs(difference) + sqrt(difference * difference + 4.0 * o.x * o.x + 1e-30));
    let c = inverseSqrt(1.0 + t * t);
    let s = t * c;
    d = vec3f(d.y + t * o.x, d.z, d.x - t * o.x);
    o = vec3f(s * o.z + c * o.y, c * o.z - s * o.y, 0.0);
    v = mat3x3f(s * v[0] + c * v[1], v[2], c * v[0] - s * v[1]);
  }
  let major = select(select(v[2], v[1], d.y >= d.z), v[0], d.x >= max(d.y, d.z));
  let minor = select(select(v[0], v[1], d.y <= d.x), v[2], d.z <= min(d.x, d.y));
  return Axes(normalize(major), normalize(minor));
}
