import type { Vec3 } from '../../../data/cloud';
import { getMesh } from '../../../data/mesh';
import type { Capture } from '../../../data/view';
import { createMeshSurface, type MeshSurface } from '../../../verification/meshes/surface';
import { type Codec, hasDescription, readDescription, writeDescription } from '../../codec';

/** Raise it when the values change, so that galleries sample their meshes again. */
const REVISION = 2;

const SURFACE_CODEC: Codec<MeshSurface> = {
  keys: [`mesh ${REVISION}`],
  encode: ({ words, centre, spread, turnMoments, radius, diameter, area, hasColor }) => [
    {
      keypoints: words,
      descriptors: Float32Array.of(radius, diameter, area, +hasColor, ...centre, ...spread, ...turnMoments),
    },
  ],
  decode([{ keypoints: words, descriptors }]) {
    const [radius, diameter, area, hasColor, ...rest] = descriptors;
    const [centre, spread, turnMoments] = [rest.slice(0, 3) as Vec3, rest.slice(3, 12), rest.slice(12)];
    return { words, centre, spread, turnMoments, radius, diameter, area, hasColor: hasColor > 0 };
  },
};

/** The samples of a mesh's view. They are stored with it, so that no query reads its triangles. */
export async function ensureSurface(view: Capture): Promise<MeshSurface> {
  const mesh = getMesh(view.source);
  if (mesh && !hasDescription(view, SURFACE_CODEC))
    writeDescription(view, SURFACE_CODEC, await createMeshSurface(mesh));
  return readDescription(view, SURFACE_CODEC);
}
