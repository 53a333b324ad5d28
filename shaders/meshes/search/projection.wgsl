// A mesh at a pose, through the view whose direction is nearest to the camera's.

import package::geometry::alignment::pose::{inverseTransformPoint, rotateVector, transformPoint};
import package::meshes::model::{findView, models, SurfacePoint, unpackPoint};
import package::meshes::search::task::computeMeshTolerance;
import package::verification::lens::{getPixelIndex, lens, project};
import package::verification::surfel::{Surfel, surfels};

struct Projection {
  pose: mat4x4f,
  modelIndex: u32,
  view: u32,
  radius: f32,
  tolerance: f32,
  // In metres. The silhouette is probed at multiples of this.
  rimStep: f32,
}

// A point of the silhouette in the image. `step` is `rimStep` outwards, in pixels. Just inside it, the mesh's own
// surface is no nearer than `minDepth`.
struct RimProbe { position: vec3f, outward: vec3f, pixel: vec2f, step: vec2f, minDepth: f32 }

fn createProjection(modelIndex: u32, pose: mat4x4f) -> Projection {
  let depth = max(pose[2].w, 0.0);
  let rimStep = max(0.015 * models[modelIndex].diameter, depth / lens.focal);
  let view = findView(inverseTransformPoint(pose, vec3f()));
  return Projection(pose, modelIndex, view, models[modelIndex].radius, computeMeshTolerance(modelIndex, depth), rimStep);
}

fn countViewPoints(projection: Projection, pointLimit: u32) -> u32 {
  return min(pointLimit, models[projection.modelIndex].views[projection.view].pointCount);
}

fn countRimPoints(projection: Projection, pointLimit: u32) -> u32 {
  return min(pointLimit / 4u, models[projection.modelIndex].views[projection.view].rimCount);
}

fn getViewArea(projection: Projection) -> f32 {
  return models[projection.modelIndex].views[projection.view].area;
}

fn getViewPoint(projection: Projection, index: u32) -> SurfacePoint {
  return unpackPoint(models[projection.modelIndex].views[projection.view].points[index], projection.radius);
}

fn getRimProbe(projection: Projection, index: u32) -> RimProbe {
  let point = unpackPoint(models[projection.modelIndex].views[projection.view].rim[index], projection.radius);
  let position = transformPoint(projection.pose, point.position);
  let outward = rotateVector(projection.pose, unpack4x8snorm(point.color).xyz);
  let pixel = project(position);
  let minDepth = position.z - (2.0 * point.detail.x + 0.1) * projection.radius;
  return RimProbe(position, outward, pixel, project(position + projection.rimStep * outward) - pixel, minDepth);
}

fn readProbe(probe: RimProbe, steps: f32) -> Surfel {
  return surfels[getPixelIndex(probe.pixel + steps * probe.step)];
}
