import { createVec3, type Vec3 } from '../../data/cloud';
import { cross, dot, getVec3, normalizeVec3 } from '../../data/framing';
import { sampleIndices, sum } from '../../data/lists';
import { computeTriangleAreas, countTriangles, type Mesh } from '../../data/mesh';

/** A depth image of an object has more. */
const MIN_TRIANGLE_COUNT = 400;
const SAMPLE_COUNT = 2000;
/** The fraction of triangles that a sensor must see from the same side, and within its field of view. */
const MIN_VISIBLE_FRACTION = 0.98;
/** Of the angle from the optical axis: 70°. */
const MIN_VIEW_COSINE = 0.34;
/** A sensor measures few surfaces at grazing angles, whereas it would see the walls of an open box only so. */
const MIN_MEAN_INCIDENCE_COSINE = 0.35;
/** The projected area over the area. It is 0 for a closed surface, and 0.5 for a whole hemisphere. */
const MIN_PROJECTED_FRACTION = 0.5;

/**
 * Whether a mesh is a triangulated depth image: an untextured sheet that a camera at its origin sees whole. With
 * `mayBeMoved`, a sheet that faces one direction counts too.
 */
export function isSensorExport(mesh: Mesh, { mayBeMoved }: { mayBeMoved: boolean }): boolean {
  if (mesh.uvs || countTriangles(mesh) < MIN_TRIANGLE_COUNT) return false;
  return isSeenFromOrigin(mesh) || (mayBeMoved && computeProjectedFraction(mesh) > MIN_PROJECTED_FRACTION);
}

function isSeenFromOrigin(mesh: Mesh): boolean {
  const samples = sampleIndices(countTriangles(mesh), SAMPLE_COUNT).flatMap((triangle) => {
    const [a, b, c] = [0, 1, 2].map((corner) => getVec3(mesh.positions, mesh.indices[3 * triangle + corner]));
    const [ab, ac] = [b, c].map((end): Vec3 => createVec3((axis) => end[axis] - a[axis]));
    const ray = normalizeVec3(createVec3((axis) => a[axis] + mesh.origin[axis]));
    const cosine = dot(ray, normalizeVec3(cross(ab, ac)));
    return Number.isFinite(cosine) ? { ray, cosine } : [];
  });
  const opticalAxis = normalizeVec3(createVec3((axis) => sum(samples.map(({ ray }) => ray[axis]))));
  const meanCosine = sum(samples.map(({ cosine }) => cosine)) / samples.length;
  const visible = samples.filter(
    ({ ray, cosine }) => cosine * meanCosine > 0 && dot(ray, opticalAxis) > MIN_VIEW_COSINE,
  );
  return visible.length > MIN_VISIBLE_FRACTION * samples.length && Math.abs(meanCosine) > MIN_MEAN_INCIDENCE_COSINE;
}

function computeProjectedFraction(mesh: Mesh): number {
  const { areaVectors, areas } = computeTriangleAreas(mesh);
  const total = [0, 0, 0];
  for (let i = 0; i < areaVectors.length; i++) total[i % 3] += areaVectors[i];
  return Math.hypot(...total) / sum(areas);
}
