import { InputError } from '../../data/errors';
import { getFileRole } from '../datasets/names';
import { parseFile, type ReadFile } from '../datasets/read';
import { getCropCamera } from '../datasets/washington';
import type { CameraFile } from './lens';
import { parseCamera } from './parse';
import { CAMERA_PRESETS } from './presets';

/** `camera` is a preset's name, a camera file, or a Washington crop's location file. */
export async function readCamera(camera: string, read: ReadFile, imageId?: number): Promise<CameraFile> {
  const preset = CAMERA_PRESETS.get(camera.toLowerCase());
  if (preset) return preset;
  if (/^[\w-]+$/.test(camera))
    throw new InputError(`is no camera preset; those are ${[...CAMERA_PRESETS.keys()].join(', ')}`, { path: camera });
  return parseFile<CameraFile>(
    camera,
    read,
    /\.txt$/i.test(camera) && getFileRole(camera) === 'location'
      ? getCropCamera
      : (bytes) => parseCamera(bytes, imageId),
  );
}
