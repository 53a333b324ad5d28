import { normalizeVec3 } from '../../src/data/framing';
import { range } from '../../src/data/lists';
import { composePoses, createTranslation } from '../../src/data/pose';
import { rasterizeMeshes } from '../../src/geometry/rasterize';
import { createBox } from '../../src/simulation/meshes/solids';
import { createTurn } from '../../src/verification/meshes/symmetry';
import { gpu } from './gpu';

const CAMERA = { fx: 300, fy: 300, cx: 79.5, cy: 59.5, width: 160, height: 120 };

/** A box about the origin, without colour. */
export function createPlainBox(size) {
  return {
    ...createBox(
      size.map((side) => -side / 2),
      size.map((side) => side / 2),
      [0, 0, 0],
    ),
    colors: null,
  };
}

export function createPose(position, axis, angle) {
  return composePoses(createTranslation(position), createTurn(normalizeVec3(axis), angle));
}

/** A frame without colour of `instances` before a wall at 0.9 m. `getNoise` gives each pixel's error in metres. */
export async function renderFrame(instances, getNoise = () => 0) {
  const depths = await gpu.run((scope) => rasterizeMeshes(scope, instances, CAMERA).readDepths());
  const { width, height, ...lens } = CAMERA;
  const depth = Uint16Array.from(range(depths.length), (i) => 10_000 * ((depths[i] || 0.9) + getNoise()));
  return { kind: 'frame', width, height, colors: null, depth, mask: null, camera: { ...lens, depthScale: 10_000 } };
}
