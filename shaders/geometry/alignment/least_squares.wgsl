// One Gauss-Newton step on a pose, from constraints that the 32 threads of a workgroup gather.

import package::geometry::alignment::pose::createPose;
import package::geometry::symmetric::computeAdjugate;
import package::gpu::reduce::LANES;

// Keeps a pose unchanged in unconstrained directions, as along a plane.
const DAMPING = 1e-4;

// Points are taken about their centre and in units of their spread, so that rotations and translations have equal weight at any scale.
struct Pivot { centre: vec3f, spread: f32 }

// A constraint's derivatives by the rotation and by the translation, and its residual.
struct Constraint { rotation: vec3f, translation: vec3f, residual: f32 }

// The normal equations, in blocks.
struct Equations { rotations: mat3x3f, mixed: mat3x3f, translations: mat3x3f, rotationRightSide: vec3f, translationRightSide: vec3f }

var<workgroup> laneEquations: array<Equations, LANES>;
var<workgroup> updatedPose: mat4x4f;

// The residual grows by `gradient` for each metre that the point moves.
fn createConstraint(pivot: Pivot, position: vec3f, gradient: vec3f, residual: f32) -> Constraint {
  return Constraint(cross(position - pivot.centre, gradient) / pivot.spread, gradient, residual);
}

fn computeOuterProduct(a: vec3f, b: vec3f) -> mat3x3f {
  return mat3x3f(a * b.x, a * b.y, a * b.z);
}

fn addConstraint(equations: ptr<function, Equations>, c: Constraint, weight: f32) {
  equations.rotations += computeOuterProduct(weight * c.rotation, c.rotation);
  equations.mixed += computeOuterProduct(weight * c.rotation, c.translation);
  equations.translations += computeOuterProduct(weight * c.translation, c.translation);
  equations.rotationRightSide -= weight * c.residual * c.rotation;
  equations.translationRightSide -= weight * c.residual * c.translation;
}

fn computeTrace(m: mat3x3f) -> f32 {
  return m[0].x + m[1].y + m[2].z;
}

fn invertSymmetric(m: mat3x3f) -> mat3x3f {
  return computeAdjugate(m) * (1.0 / determinant(m));
}

// The rotation of the quaternion (rotationVector / 2, 1), which approximates that of a small rotation vector.
fn createRotation(rotationVector: vec3f) -> mat3x3f {
  let q = normalize(vec4f(0.5 * rotationVector, 1.0));
  let skew = mat3x3f(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
  return mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1) + 2.0 * q.w * skew + 2.0 * skew * skew;
}

fn solveEquations(e: Equations, pivot: Pivot) -> mat4x4f {
  let scale = 1.0 / max(computeTrace(e.rotations) + computeTrace(e.translations), 1e-20);
  let damping = mat3x3f(DAMPING, 0, 0, 0, DAMPING, 0, 0, 0, DAMPING);
  let mixed = e.mixed * scale;
  let inverseBlock = invertSymmetric(e.translations * scale + damping);
  let reduced = e.rotations * scale + damping - mixed * inverseBlock * transpose(mixed);
  let rotationVector = invertSymmetric(reduced) * (scale * (e.rotationRightSide - mixed * (inverseBlock * e.translationRightSide)));
  let translation = inverseBlock * (scale * e.translationRightSide - rotationVector * mixed);
  let rotation = createRotation(rotationVector / pivot.spread);
  return createPose(rotation, pivot.centre - rotation * pivot.centre + translation);
}

fn addEquations(a: Equations, b: Equations) -> Equations {
  return Equations(
    a.rotations + b.rotations,
    a.mixed + b.mixed,
    a.translations + b.translations,
    a.rotationRightSide + b.rotationRightSide,
    a.translationRightSide + b.translationRightSide,
  );
}

// The sum of `laneEquations`.
fn sumEquations() -> Equations {
  var total = laneEquations[0];
  for (var i = 1u; i < LANES; i++) { total = addEquations(total, laneEquations[i]); }
  return total;
}

// Every thread must call it.
fn updatePose(lane: u32, pose: mat4x4f, pivot: Pivot, equations: Equations) -> mat4x4f {
  laneEquations[lane] = equations;
  workgroupBarrier();
  if (lane == 0u) { updatedPose = pose * solveEquations(sumEquations(), pivot); }
  return workgroupUniformLoad(&updatedPose);
}
