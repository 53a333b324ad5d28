import { Dataset, File, type Reference, ready } from 'h5wasm';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_ARCHIVE_FILES, MAX_PIXELS } from '../../data/limits';
import { CAMERA_PRESETS } from '../cameras/presets';
import { MILLIMETRES } from '../depth';
import { encodeNetpbm } from '../images/netpbm';
import type { Archive, RangedFile } from './archive';

const NOT_NYU = "is not one of NYU Depth's labelled files: a MATLAB 7.3 file with images, depths and scenes";
const MAX_NAME_LENGTH = 256;

let mountCount = 0;

/** Exposes NYU Depth's labelled `.mat`, V1 or V2, as a directory of frames for each scene. */
export async function openNyu(source: RangedFile): Promise<Archive> {
  const path = await mountFile(source);
  return withHdf5Errors(() => {
    const file = new File(path, 'r');
    const [images, depths, scenes] = ['images', 'depths', 'scenes'].map((name) => requireDataset(file.get(name)));
    // MATLAB stores arrays column by column, so its height × width × channel × frame shape is reversed.
    const [count, width, height] = depths.shape ?? [];
    if (String(images.shape) !== String([count, 3, width, height]) || countElements(scenes) !== count)
      throw new InputError(NOT_NYU);
    assertWithinLimit(MAX_PIXELS, width * height, 'pixels');
    assertWithinLimit(MAX_ARCHIVE_FILES, 2 * count, 'images');

    const encodeImage = <Samples extends Uint8Array | Uint16Array>(
      planes: Dataset,
      frame: number,
      samples: Samples,
      scale = 1,
    ) =>
      withHdf5Errors(() => {
        const values = planes.slice([[frame, frame + 1]]) as ArrayLike<number>;
        const channels = samples.length / (width * height);
        for (let i = 0; i < values.length; i++) {
          const column = Math.floor(i / height);
          const pixel = (i % height) * width + (column % width);
          samples[channels * pixel + Math.floor(column / width)] = Math.min(65_535, Math.round(scale * values[i]));
        }
        return encodeNetpbm(width, height, samples);
      });
    const camera = new TextEncoder().encode(JSON.stringify(CAMERA_PRESETS.get('nyu')));
    const archive: Archive = new Map([['camera.json', async () => camera]]);
    for (const [frame, reference] of (scenes.value as Reference[]).entries()) {
      const stem = `${readText(requireDataset(file.dereference(reference)))}/${String(frame + 1).padStart(5, '0')}`;
      archive.set(`${stem}.color.ppm`, async () => encodeImage(images, frame, new Uint8Array(3 * width * height)));
      archive.set(`${stem}.depth.pgm`, async () =>
        encodeImage(depths, frame, new Uint16Array(width * height), MILLIMETRES),
      );
    }
    return archive;
  });
}

/** Creates a file in the library's virtual file system that reads from `source`, and returns its path. */
async function mountFile(source: RangedFile): Promise<string> {
  const library = await ready;
  library.activate_throwing_error_handler();
  const path = `/${mountCount++}.mat`;
  library.FS.writeFile(path, '');
  const node = library.FS.lookupPath(path, {}).node as unknown as { usedBytes: number; stream_ops: object };
  node.usedBytes = source.size;
  node.stream_ops = {
    ...node.stream_ops,
    read(_stream: unknown, memory: Int8Array, offset: number, length: number, position: number): number {
      const bytes = source.read(position, length);
      memory.set(bytes, offset);
      return bytes.length;
    },
  };
  return path;
}

function withHdf5Errors<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`is truncated or damaged, or ${NOT_NYU}`);
  }
}

function requireDataset(entity: unknown): Dataset {
  if (entity instanceof Dataset) return entity;
  throw new InputError(NOT_NYU);
}

function countElements({ shape }: Dataset): number {
  return (shape ?? []).reduce((a, b) => a * b, 1);
}

function readText(characters: Dataset): string {
  assertWithinLimit(MAX_NAME_LENGTH, countElements(characters), "characters in a scene's name");
  return String.fromCharCode(...(characters.value as Uint16Array)).replace(/[/\\]|^\./g, '_');
}
