import { UNITS, type Units } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { sum } from '../../data/lists';
import {
  computeExtent,
  computeTriangleAreas,
  type Mesh,
  type MeshCloud,
  removeMeshColor,
  scaleMesh,
} from '../../data/mesh';
import { sampleSurface } from '../../geometry/surface-samples';
import { removePlaceholderColor } from '../clean';
import { inferMeshUnits } from './units';
import { repairWinding } from './winding';

/** In metres: about a Kinect's spacing at 1 m, which the papers' methods expect. */
const SAMPLE_SPACING = 0.002;
const SAMPLE_COUNT = { min: 2000, max: 50_000 };

/** With `units`, `mesh` has been converted to metres already. `size` is its longest side. */
export async function normalizeMesh(
  mesh: Mesh,
  { units, nominalUnits }: { units?: Units; nominalUnits?: Units },
): Promise<{ source: MeshCloud; units: Units; size: number }> {
  const length = Math.max(...computeExtent(mesh));
  const remainingUnits = units ? 'm' : inferMeshUnits(length, nominalUnits);
  const source = await createMeshCloud(scaleMesh(mesh, UNITS[remainingUnits]));
  return { source, units: units ?? remainingUnits, size: length * UNITS[remainingUnits] };
}

/** What a gallery holds of a mesh in metres. Its winding is repaired, and a single uniform colour is dropped. */
export async function createMeshCloud(input: Mesh): Promise<MeshCloud> {
  const area = sum(computeTriangleAreas(input).areas);
  if (!(area > 0 && Number.isFinite(area))) throw new InputError(`has a surface area of ${area}`);
  const mesh = repairWinding(input);
  const count = Math.min(SAMPLE_COUNT.max, Math.max(SAMPLE_COUNT.min, Math.round(area / SAMPLE_SPACING ** 2)));
  const { positions, colors } = await sampleSurface(mesh, count);
  const cloud = removePlaceholderColor({
    kind: 'cloud',
    positions,
    colors,
    origin: mesh.origin,
    viewpoint: [0, 0, 0],
    outward: true,
  });
  return { ...cloud, mesh: cloud.colors ? mesh : removeMeshColor(mesh) };
}
