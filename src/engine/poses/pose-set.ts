import { InputError, withErrorContext } from '../../data/errors';
import { getVertexCloud, scaleMesh } from '../../data/mesh';
import { listSymmetries, MODELS_INFO, parseAnnotations } from '../../formats/bop/annotations';
import { findBopLayout, isUnusedBopDirectory } from '../../formats/bop/layout';
import { type BopImage, listBopImages, readBopFrame } from '../../formats/bop/read';
import { parseFile } from '../../formats/datasets/read';
import { readMeshFile } from '../../formats/meshes/read';
import type { DatasetInput } from '../api';
import type { Host } from '../host';
import type { Frame, Mesh } from '../scans';
import type { PoseTargetId } from './api';
import type { ScoringModel } from './errors';

const METRES_PER_MILLIMETRE = 0.001;

/** A BOP set, whose frames and meshes are read on demand. */
export interface PoseSet {
  images: BopImage[];
  /** The number of images that the targets file lists but the set lacks. */
  absentCount: number;
  readFrame(image: BopImage): Promise<Frame>;
  /** In metres. */
  readMesh(objectId: number): Promise<Mesh>;
  readScoringModel(objectId: number): Promise<ScoringModel>;
}

export async function openPoseSet(host: Host, inputs: DatasetInput[]): Promise<PoseSet> {
  const { paths, read } = await host.listFiles(inputs, isUnusedBopDirectory);
  const name = typeof inputs[0] === 'string' ? inputs[0] : 'the directory';
  const layout = await withErrorContext(name, () => findBopLayout(paths));
  const infos = await parseFile(layout.modelsInfo, read, (bytes) => parseAnnotations(bytes, MODELS_INFO));
  const { images, absentCount } = await listBopImages(layout, read);
  if (images.length === 0)
    throw new InputError(
      'has no targets: neither test_targets_bop19.json nor scene_gt.json lists an object in its images',
      { path: name },
    );

  const meshes = new Map<string, Promise<Mesh>>();
  const readModel = async (purpose: keyof typeof layout.models, objectId: number): Promise<Mesh> => {
    const file = layout.models[purpose].get(objectId);
    if (!file) throw new InputError(`has no model of object ${objectId}, which is a target`, { path: name });
    return meshes.getOrInsertComputed(file, async () => {
      const { mesh: inMillimetres, notices } = await readMeshFile(file, read);
      const mesh = scaleMesh(inMillimetres, METRES_PER_MILLIMETRE);
      return { ...getVertexCloud(mesh), mesh, units: 'm', file, notices };
    });
  };
  return {
    images,
    absentCount,
    readFrame: async (image) => ({ ...(await readBopFrame(image, read)), file: image.depth }),
    readMesh: (objectId) => readModel('search', objectId),
    async readScoringModel(objectId) {
      const info = infos.get(objectId);
      if (!info) throw new InputError(`has no entry for object ${objectId}`, { path: layout.modelsInfo });
      const symmetries = await withErrorContext(layout.modelsInfo, () => listSymmetries(info));
      return {
        mesh: (await readModel('scoring', objectId)).mesh,
        diameter: info.diameter * METRES_PER_MILLIMETRE,
        symmetries,
      };
    },
  };
}

export async function readPoseTarget(
  host: Host,
  inputs: DatasetInput[],
  target: PoseTargetId,
): Promise<{ frame: Frame; mesh: Mesh }> {
  const set = await openPoseSet(host, inputs);
  const image = set.images.find(({ sceneId, imageId }) => sceneId === target.sceneId && imageId === target.imageId);
  if (!image) throw new InputError(`The set has no targets in image ${target.imageId} of scene ${target.sceneId}`);
  return { frame: await set.readFrame(image), mesh: await set.readMesh(target.objectId) };
}
