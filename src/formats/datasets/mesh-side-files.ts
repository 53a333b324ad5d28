import { basename, dirname, relative } from 'pathe';
import { InputError } from '../../data/errors';
import { parsePlyHeader } from '../clouds/ply-header';
import { listPlyTextures } from '../meshes/ply';
import { pairFrames } from './frames';
import { findPathIgnoringCase, IMAGE } from './names';
import type { ReadFile } from './read';

const MATERIAL_FILE = /\.(mtl|bin|tga|bmp|webp|ktx2?|dds)$/i;

/**
 * Removes the files that belong to the meshes among `paths`. Beside an OBJ or glTF file, those are all images that are
 * not part of a frame, since their materials have many maps. A PLY file names its own.
 */
export async function removeSideFiles(paths: string[], read: ReadFile): Promise<string[]> {
  const [models, plyFiles] = [/\.(obj|gltf)$/i, /\.ply$/i].map((pattern) => paths.filter((path) => pattern.test(path)));
  if (models.length + plyFiles.length === 0) return paths;
  const images = paths.filter((path) => IMAGE.test(path));
  const framePaths = new Set(pairFrames(images, []).frames.flatMap(Object.values));
  const unpaired = new Set(images.filter((path) => !framePaths.has(path)));
  // A package keeps its textures beside the directory of its meshes.
  const roots = [...new Set(models.map((path) => dirname(path).replace(/(^|\/)meshes$/i, '') || '.'))];
  const isNearModel = (path: string): boolean => roots.some((root) => !relative(root, path).startsWith('..'));
  const kept = paths.filter((path) => !((unpaired.has(path) || MATERIAL_FILE.test(path)) && isNearModel(path)));
  if (!kept.some((path) => unpaired.has(path))) return kept;
  const textureNames = (await Array.fromAsync(plyFiles, (path) => readTextureNames(path, read))).flat();
  return kept.filter((path) => !(unpaired.has(path) && findPathIgnoringCase(basename(path), textureNames)));
}

/** An unreadable file is reported when it is loaded. */
async function readTextureNames(path: string, read: ReadFile): Promise<string[]> {
  try {
    const bytes = await read(path);
    return listPlyTextures(bytes, parsePlyHeader(bytes)).map((name) => basename(name));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
