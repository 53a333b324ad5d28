import { InputError } from '../data/errors';
import type { ColorFrame } from '../data/frame';
import type { Job } from '../data/job';
import { range } from '../data/lists';
import { getMesh, getVertexCloud, type MeshCloud } from '../data/mesh';
import { composePoses, type Pose } from '../data/pose';
import { createRandom } from '../data/random';
import type { Capture } from '../data/view';
import type { Gpu } from '../gpu/gpu';
import { createMeshCloud } from '../preprocessing/meshes/mesh-cloud';
import { computeCameraPose } from '../simulation/kinect';
import { arrangeParts, type Container } from '../simulation/meshes/arrangement';
import { renderMeshes } from '../simulation/meshes/render';
import { createBracket } from '../simulation/meshes/solids';
import type { Mesh } from './scans';

const MAX_PART_COUNT = 200;

export interface MeshSceneOptions extends Pick<Job, 'signal'> {
  /** On a table, the default, objects stand close together. In a bin they lie in a heap. */
  container?: Container;
  /** The number of objects, which take the meshes in turn. By default, one of each. */
  count?: number;
  /** An integer. The same seed gives the same scene. */
  seed?: number;
}

export interface MeshScene {
  frame: ColorFrame;
  /** In metres, ready to enrol. */
  meshes: Mesh[];
  /** `mesh` is an index into `meshes`, and `objectPose` takes that mesh's coordinates into the camera's frame. */
  objects: { mesh: number; objectPose: Pose; visibleFraction: number }[];
}

/** `captures` must be normalised. */
export async function simulateScene(gpu: Gpu, captures: Capture[], options: MeshSceneOptions): Promise<MeshScene> {
  const clouds = captures.map(({ name, source }) => {
    if (!getMesh(source)) throw new InputError('is no mesh', { path: name });
    return source as MeshCloud;
  });
  if (clouds.length === 0) clouds.push(await createMeshCloud(createBracket()));
  const { container = 'table', count = clouds.length, seed = 1, signal } = options;
  if (!['table', 'bin'].includes(container)) throw new InputError('container must be table or bin');
  if (!(Number.isInteger(count) && count >= 1 && count <= MAX_PART_COUNT))
    throw new InputError(`count must be an integer from 1 to ${MAX_PART_COUNT}`);

  const indices = range(count).map((i) => i % clouds.length);
  const { poses, fixtures, viewpoint } = arrangeParts(
    indices.map((i) => clouds[i]),
    container,
    createRandom(seed),
  );
  const cameraPose = computeCameraPose(viewpoint);
  const parts = poses.map((pose, i) => ({ mesh: clouds[indices[i]].mesh, pose: composePoses(cameraPose, pose) }));
  const scene = { parts, fixtures: fixtures.map((mesh) => ({ mesh, pose: cameraPose })) };
  const { frame, visibleFractions } = await gpu.run((scope) => renderMeshes(scope, scene, viewpoint), signal);
  return {
    frame,
    meshes: structuredClone(clouds.map(({ mesh }): Mesh => ({ ...getVertexCloud(mesh), mesh, units: 'm' }))),
    objects: parts.map(({ pose }, i) => ({ mesh: indices[i], objectPose: pose, visibleFraction: visibleFractions[i] })),
  };
}
