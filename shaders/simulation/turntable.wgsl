// Casts one ray for each pixel at models on a round table.

import package::geometry::images::frameCount;
import package::simulation::lamps::shadePoint;
import package::simulation::paint::computeAlbedo;
import package::simulation::sensor::{getPixel, getPixelRay, getProjectorPosition, MISS, RayResult, viewpoints, writePixel};
import package::simulation::shapes::{getModelDistance, Model};

var<storage> models: array<Model>;
var<uniform> modelsInFrame: u32;
var<uniform> tableRadius: f32;

struct Hit { distance: f32, model: u32 }

fn marchRay(model: Model, origin: vec3f, direction: vec3f) -> f32 {
  // Only the interval inside the model's bounding sphere is marched.
  let toCentre = vec3f(0.0, 0.5 * model.size.y, 0.0) - origin;
  let nearest = dot(toCentre, direction);
  let bound = length(model.size * vec3f(1.0, 0.5, 1.0)) + 0.02;
  let chord = bound * bound - dot(toCentre, toCentre) + nearest * nearest;
  if (chord <= 0.0) { return MISS; }
  var t = max(0.0, nearest - sqrt(chord));
  for (var iteration = 0; iteration < 64 && t < nearest + sqrt(chord); iteration++) {
    let clearance = getModelDistance(model, origin + t * direction);
    if (clearance < 0.0001) { return t; }
    t += clearance;
  }
  return MISS;
}

// From the model's frame to the world's.
fn getModelRotation(model: Model) -> mat3x3f {
  return mat3x3f(model.heading.x, 0.0, -model.heading.y, 0.0, 1.0, 0.0, model.heading.y, 0.0, model.heading.x);
}

fn findFirstHit(frame: u32, origin: vec3f, direction: vec3f) -> Hit {
  var hit = Hit(MISS, 0u);
  for (var m = frame * modelsInFrame; m < (frame + 1u) * modelsInFrame; m++) {
    let rotation = getModelRotation(models[m]);
    let t = marchRay(models[m], (origin - models[m].position) * rotation, direction * rotation);
    if (t < hit.distance) { hit = Hit(t, m); }
  }
  return hit;
}

fn computeNormal(model: Model, p: vec3f) -> vec3f {
  var gradient = vec3f();
  for (var corner = 0u; corner < 4u; corner++) {
    let sides = vec2f(f32(corner % 2u), f32(corner / 2u)) * 2.0 - 1.0;
    let offset = vec3f(sides, sides.x * sides.y);
    gradient += offset * getModelDistance(model, p + 0.0004 * offset);
  }
  return normalize(gradient);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getPixel(thread);
  if (pixel.z >= frameCount) { return; }
  let viewpoint = viewpoints[pixel.z];
  let view = getPixelRay(pixel);
  let direction = viewpoint.rotation * view;

  let hit = findFirstHit(pixel.z, viewpoint.position, direction);
  let model = models[hit.model];
  var t = hit.distance;
  let onModel = t < MISS;
  if (!onModel) { t = -viewpoint.position.y / min(direction.y, -1e-6); }
  let p = viewpoint.position + t * direction;
  var normal = vec3f(0.0, 1.0, 0.0);
  var albedo = select(vec3f(0.08), vec3f(0.7, 0.68, 0.64), length(p.xz) < tableRadius);
  if (onModel) {
    let local = (p - model.position) * getModelRotation(model);
    let localNormal = computeNormal(model, local);
    normal = getModelRotation(model) * localNormal;
    albedo = computeAlbedo(model, local, localNormal);
  }
  let shadowed = findFirstHit(pixel.z, p + 0.001 * normal, normalize(getProjectorPosition(viewpoint) - p)).distance < MISS;
  writePixel(pixel, RayResult(shadePoint(albedo, normal * viewpoint.rotation, view), t * view.z, -dot(normal, direction), shadowed, onModel));
}
