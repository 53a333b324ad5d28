import type { z } from 'zod';
import { InputError } from '../../data/errors';
import type { Camera, Frame } from '../../data/frame';
import type { Pose } from '../../data/pose';
import { readFrame } from '../datasets/frame-files';
import { parseFile, type ReadFile } from '../datasets/read';
import { CAMERAS, parseAnnotations, TARGETS, TRUTHS, VISIBLE_FRACTIONS } from './annotations';
import type { BopLayout, BopSceneFiles } from './layout';

/** Where no file lists the targets, they are the objects that are at least this visible. */
const MIN_VISIBLE_FRACTION = 0.1;

export interface BopImage {
  sceneId: number;
  imageId: number;
  depth: string;
  color?: string;
  camera: Camera;
  /** The number of targets of each object id: all that the search may know. */
  instanceCounts: Map<number, number>;
  /** The true pose of each target. Null in a set that withholds them. */
  truths: { objectId: number; pose: Pose; visibleFraction: number | null }[] | null;
}

/** The images that have targets, and the number of those that the targets file lists but the set lacks. */
export async function listBopImages(
  layout: BopLayout,
  read: ReadFile,
): Promise<{ images: BopImage[]; absentCount: number }> {
  const readJson = async <T>(path: string | undefined, schema: z.ZodType<T>): Promise<T | undefined> =>
    path === undefined ? undefined : parseFile(path, read, (bytes) => parseAnnotations(bytes, schema));
  const targets = await readJson(layout.targets, TARGETS);
  const targetsByImage = targets && Map.groupBy(targets, ({ scene_id, im_id }) => `${scene_id} ${im_id}`);

  async function listSceneImages(scene: BopSceneFiles): Promise<BopImage[]> {
    const { sceneId } = scene;
    const cameras = await readJson(scene.cameras, CAMERAS);
    const poses = await readJson(scene.truths, TRUTHS);
    const fractions = await readJson(scene.truthInfos, VISIBLE_FRACTIONS);
    return [...scene.depths].flatMap(([imageId, depth]) => {
      const rows = targetsByImage?.get(`${sceneId} ${imageId}`);
      if (targetsByImage ? !rows : !poses?.has(imageId)) return [];
      const camera = cameras?.get(imageId);
      if (!camera) throw new InputError(`has no camera for image ${imageId}`, { path: scene.cameras });
      const annotated = (poses?.get(imageId) ?? [])
        .map((truth, i) => ({ ...truth, visibleFraction: fractions?.get(imageId)?.[i] ?? null }))
        .sort((a, b) => (b.visibleFraction ?? 1) - (a.visibleFraction ?? 1));
      const visible = annotated.filter(({ visibleFraction }) => (visibleFraction ?? 1) >= MIN_VISIBLE_FRACTION);
      const listed =
        rows?.flatMap(({ obj_id, inst_count }) => (obj_id === undefined ? [] : [[obj_id, inst_count] as const])) ?? [];
      const counted = [...Map.groupBy(visible, ({ objectId }) => objectId)].map(
        ([id, { length }]) => [id, length] as const,
      );
      const instanceCounts = new Map((listed.length > 0 ? listed : counted).filter(([, count]) => count > 0));
      // Of more instances than targets, the most visible ones count.
      const truths = [...instanceCounts].flatMap(([id, count]) => {
        const instances = annotated.filter(({ objectId }) => objectId === id);
        if (poses && instances.length < count)
          throw new InputError(
            `has ${instances.length} poses of object ${id} in image ${imageId}, but the targets file lists ${count}`,
            { path: scene.truths },
          );
        return instances.slice(0, count);
      });
      return {
        sceneId,
        imageId,
        depth,
        color: scene.colors.get(imageId),
        camera,
        instanceCounts,
        truths: poses ? truths : null,
      };
    });
  }

  const images = (await Array.fromAsync(layout.scenes, listSceneImages)).flat();
  const absentCount = (targetsByImage?.size ?? images.length) - images.length;
  return { images: images.filter(({ instanceCounts }) => instanceCounts.size > 0), absentCount };
}

/** Grey levels are no colour that a mesh's could be compared with, so such a frame has none. */
export async function readBopFrame({ depth, color, camera }: BopImage, read: ReadFile): Promise<Frame> {
  const cameraPath = '(camera)';
  const { depthScale, ...lens } = camera;
  const readWithCamera: ReadFile = async (path) =>
    path === cameraPath ? new TextEncoder().encode(JSON.stringify(lens)) : read(path);
  const { frame } = await readFrame({ depth, color, camera: cameraPath, depthScale }, readWithCamera);
  return frame.colors?.every((value, i, colors) => value === colors[i - (i % 3)]) ? { ...frame, colors: null } : frame;
}
