import meshesKernel, { Surface } from '#shaders/simulation/meshes.wgsl';
import { createVec3, type Vec3 } from '../../data/cloud';
import type { ColorFrame } from '../../data/frame';
import { cross, dot, getVec3 } from '../../data/framing';
import { findIndices } from '../../data/lists';
import type { Mesh } from '../../data/mesh';
import { applyPose, composePoses, createTranslation, invertPose, type Pose } from '../../data/pose';
import { rasterizeMeshes } from '../../geometry/rasterize';
import { evaluateSurface } from '../../geometry/surface-samples';
import type { Scope } from '../../gpu/scope';
import { createCamera, renderSensorFrames, type Viewpoint } from '../kinect';

const FORMAT = { width: 640, height: 480, focal: 525 };
const LENS = { ...createCamera(FORMAT), ...FORMAT };
/** From the camera's frame into the projector's, as in `sensor.wgsl`. */
const CAMERA_TO_PROJECTOR = createTranslation([-0.075, 0, 0]);
const PLAIN_COLOR: Vec3 = [190, 190, 190];

/** `pose` takes the mesh's own coordinates into the camera's frame. */
interface Instance {
  mesh: Mesh;
  pose: Pose;
}

/** Renders `parts` among `fixtures`. A part's visible fraction is of its pixels in the frame. `viewpoint` seeds the noise. */
export async function renderMeshes(
  scope: Scope,
  { parts, fixtures }: Record<'parts' | 'fixtures', Instance[]>,
  viewpoint: Viewpoint,
): Promise<{ frame: ColorFrame; visibleFractions: number[] }> {
  const instances = [...parts, ...fixtures];
  const pixelCount = FORMAT.width * FORMAT.height;
  const { nearest: cameraDepths, triangleIds, firstIds } = rasterizeMeshes(scope, instances, LENS);
  const ids = await scope.readWords(triangleIds, pixelCount);
  const surfaces = new Float32Array(Surface.words * pixelCount);
  const visibleFractions: number[] = [];
  for (const [i, instance] of instances.entries()) {
    const pixels = findIndices(pixelCount, (pixel) => ids[pixel] >= firstIds[i] && ids[pixel] < firstIds[i + 1]);
    pixels.sort((a, b) => ids[a] - ids[b]);
    await writeSurfaces(
      surfaces,
      instance,
      pixels,
      pixels.map((pixel) => ids[pixel] - firstIds[i]),
    );
    if (i >= parts.length) continue;
    const depths = await scope.runNested((inner) => rasterizeMeshes(inner, [instance], LENS).readDepths());
    visibleFractions.push(pixels.length / Math.max(1, findIndices(pixelCount, (pixel) => depths[pixel] > 0).length));
  }

  const fromProjector = instances.map(({ mesh, pose }) => ({ mesh, pose: composePoses(CAMERA_TO_PROJECTOR, pose) }));
  const args = {
    cameraDepths,
    projectorDepths: rasterizeMeshes(scope, fromProjector, LENS).nearest,
    surfaces: scope.upload(surfaces),
  };
  const [frame] = await renderSensorFrames(scope, FORMAT, [viewpoint], (sensor, launch) =>
    scope.dispatch(meshesKernel, { ...args, ...sensor }, launch),
  );
  return { frame: { ...frame, mask: null }, visibleFractions };
}

/** Textures are decoded on the host, so each pixel's normal and colour are looked up there. */
async function writeSurfaces(
  surfaces: Float32Array,
  { mesh, pose }: Instance,
  pixels: Uint32Array,
  triangles: Uint32Array,
): Promise<void> {
  const toMesh = invertPose(composePoses(pose, createTranslation(mesh.origin)));
  const eye = applyPose(toMesh, [0, 0, 0]);
  const weights = new Float32Array(3 * pixels.length);
  let edgePlanes: Vec3[] = [];
  for (const [i, pixel] of pixels.entries()) {
    if (triangles[i] !== triangles[i - 1]) {
      const corners = createVec3((k) => mesh.indices[3 * triangles[i] + k]).map((vertex) =>
        getVec3(mesh.positions, vertex),
      );
      const rays = corners.map((corner) => createVec3((axis) => corner[axis] - eye[axis]));
      edgePlanes = rays.map((_, k) => cross(rays[(k + 1) % 3], rays[(k + 2) % 3]));
    }
    const [x, y] = [((pixel % LENS.width) - LENS.cx) / LENS.fx, (Math.floor(pixel / LENS.width) - LENS.cy) / LENS.fy];
    const ray = createVec3((axis) => toMesh[4 * axis] * x + toMesh[4 * axis + 1] * y + toMesh[4 * axis + 2]);
    const [a, b, c] = createVec3((k) => dot(edgePlanes[k], ray));
    weights.set([a / (a + b + c), b / (a + b + c), c / (a + b + c)], 3 * i);
  }
  const { normals, colors } = await evaluateSurface(mesh, { triangles, weights });
  const bytes = new Uint8Array(surfaces.buffer);
  const rotation = pose.map((value, i) => (i % 4 === 3 ? 0 : value));
  for (const [i, pixel] of pixels.entries()) {
    surfaces.set(applyPose(rotation, getVec3(normals, i)), Surface.words * pixel);
    bytes.set(colors ? getVec3(colors, i) : PLAIN_COLOR, 4 * (Surface.words * pixel + Surface.offsets.color));
  }
}
