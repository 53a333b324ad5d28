// One iteration of projective ICP: point-to-plane on the surface, and the silhouette to the nearest depth edge.

import package::geometry::alignment::least_squares::{addConstraint, createConstraint, Equations, Pivot};
import package::geometry::alignment::pose::transformPoint;
import package::meshes::search::projection::{countRimPoints, countViewPoints, getRimProbe, getViewPoint, Projection, readProbe};
import package::verification::color::unpackAppearance;
import package::verification::surfel::Surfel;
import package::verification::observation::{computeFit, MIN_FACING, observe};

// Of a point of the silhouette, against one of the surface.
const RIM_WEIGHT = 0.5;

var<uniform> iterationCount: u32;
var<uniform> maxPoints: u32;
// The factor on the tolerance in the first iteration.
var<uniform> initialToleranceScale: f32;
// Of a point of the silhouette at a colour edge, which is sharper than a depth edge.
var<uniform> colorEdgeWeight: f32;

fn computeColorStep(a: Surfel, b: Surfel) -> f32 {
  let change = unpackAppearance(a.appearance) - unpackAppearance(b.appearance);
  return dot(change, change) * f32(a.appearance != 0u && b.appearance != 0u);
}

fn getPivot(projection: Projection) -> Pivot {
  return Pivot(transformPoint(projection.pose, vec3f()), 0.6 * projection.radius);
}

// From every `stride`th point, starting at `first`. `remaining` counts the iterations down to 1.
fn gatherMeshConstraints(projection: Projection, remaining: u32, first: u32, stride: u32) -> Equations {
  let scale = mix(1.0, initialToleranceScale, f32(remaining - 1u) / f32(iterationCount));
  let gate = 1.5 * scale * projection.tolerance;
  let pivot = getPivot(projection);
  // As much as a fifth of a point holds the pose still.
  let prior = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1) * (0.2 / f32(stride));
  var equations = Equations(prior, mat3x3f(), prior, vec3f(), vec3f());
  let pointCount = countViewPoints(projection, maxPoints);
  for (var i = first; i < pointCount; i += stride) {
    let point = getViewPoint(projection, i);
    let observation = observe(projection.pose, point.position, point.normal);
    let weight = f32(observation.facing > MIN_FACING) * computeFit(observation, gate);
    addConstraint(&equations, createConstraint(pivot, observation.position, observation.normal, observation.gap), weight * weight);
  }
  let rimCount = countRimPoints(projection, maxPoints);
  for (var i = first; i < rimCount; i += stride) {
    let probe = getRimProbe(projection, i);
    let seen = array(readProbe(probe, -1.5 * scale), readProbe(probe, -0.5 * scale), readProbe(probe, 0.5 * scale), readProbe(probe, 1.5 * scale));
    let depths = vec4f(seen[0].depth, seen[1].depth, seen[2].depth, seen[3].depth);
    let isBehind = depths > vec4f(probe.position.z + gate);
    let isFree = isBehind | (depths == vec4f());
    // The edge of something in front says nothing about the silhouette.
    let isHidden = !isFree.x && depths.x < probe.minDepth - gate;
    let overhang = (dot(vec4f(isFree), vec4f(1.0)) - 2.0) * scale * projection.rimStep;
    // A sensor also drops the pixels that it sees at a grazing angle.
    let weight = f32(isFree.w && !isHidden) * select(0.2, 1.0, isBehind.w) * select(1.0, 0.5, isFree.x);
    addConstraint(&equations, createConstraint(pivot, probe.position, probe.outward, overhang), RIM_WEIGHT * weight);
    if (colorEdgeWeight == 0.0) { continue; }
    let steps = vec3f(computeColorStep(seen[0], seen[1]), computeColorStep(seen[1], seen[2]), computeColorStep(seen[2], seen[3]));
    let total = steps.x + steps.y + steps.z + 0.1;
    let colorOverhang = (steps.x - steps.z) / total * scale * projection.rimStep;
    let colorWeight = colorEdgeWeight * f32(!isHidden && !isBehind.x) * (total - 0.1) / total;
    addConstraint(&equations, createConstraint(pivot, probe.position, probe.outward, colorOverhang), colorWeight);
  }
  return equations;
}
