import { basename, dirname } from 'pathe';
import { AmbiguityError, InputError, withErrorContext } from '../../data/errors';
import { type Frame, findValidPixels } from '../../data/frame';
import { assertWithinLimit, MAX_UNTHINNED_POINTS } from '../../data/limits';
import { type CameraFile, inferRectification, UNKNOWN_CAMERA } from '../cameras/lens';
import { CAMERA_PRESETS } from '../cameras/presets';
import { readCamera } from '../cameras/read';
import { isAlignedName, registerImages } from '../cameras/rig';
import { convertFloatDepth, decodeReadings, inferDepthFormat, MILLIMETRES } from '../depth';
import { decodeColor, decodeDepth, decodeMask } from '../images/decode';
import type { DepthImage } from '../images/image';
import { assertSameShape, hasSameAspectRatio, resampleImage } from '../images/resample';
import type { Calibration, FramePaths } from './entry';
import { getLayoutPreset } from './layouts';
import { getFileRole, parseImageId } from './names';
import { parseFile, type ReadFile } from './read';

/** Decodes images, on this thread or in a pool. */
export interface Decoders {
  /** The number of frames to decode concurrently. */
  concurrency: number;
  decodeColor: typeof decodeColor;
  decodeDepth: typeof decodeDepth;
}

export const INLINE_DECODERS: Decoders = { concurrency: 1, decodeColor, decodeDepth };

export async function readFrame(
  paths: FramePaths,
  read: ReadFile,
  decoders = INLINE_DECODERS,
): Promise<{ frame: Frame; calibration: Calibration }> {
  const color = paths.color ? await parseFile(paths.color, read, decoders.decodeColor) : undefined;
  const readings = await parseFile(paths.depth, read, decoders.decodeDepth);
  const { width, height } = readings;
  const imagePaths = [paths.color, paths.depth].filter((path) => path !== undefined);

  const explicitCamera = paths.location ?? paths.camera;
  const camera = explicitCamera ?? getLayoutPreset(paths.depth);
  const imageId = parseImageId(paths.depth) ?? parseImageId(imagePaths[0]);
  const cameraFile = camera ? await readCamera(camera, read, imageId) : UNKNOWN_CAMERA;
  if (color && !cameraFile.depthCamera) await withErrorContext(imagePaths[0], () => assertSameShape(color, readings));
  if (!camera && !paths.allowMissingCamera)
    throw new AmbiguityError(
      'has no camera: no camera.json with fx, fy, cx, cy and depthScale is beside it, and no preset was chosen',
      { path: paths.depth, option: 'camera', candidates: [] },
    );
  const rectified = paths.rectified ?? inferRectification(imagePaths) ?? inferRectification([cameraFile.topic ?? '']);
  const directory = basename(dirname(paths.depth));
  const isAligned =
    isAlignedName(basename(paths.depth)) || (getFileRole(directory) === 'depth' && isAlignedName(directory));
  const { lens, colors, colorView, ...scale } = await withErrorContext(camera ?? paths.depth, () =>
    registerImages(cameraFile, readings, color, { isAligned, rectified }),
  );

  const { mask, isMaskOfColor, hasMultipleObjects } = paths.mask
    ? await parseFile(paths.mask, read, async (bytes) => {
        const image = await decodeMask(bytes);
        const maskedView = colorView && hasSameAspectRatio(image, colorView) ? colorView : undefined;
        return {
          ...image,
          mask: resampleImage(image, maskedView ?? readings, false),
          isMaskOfColor: Boolean(maskedView),
        };
      })
    : { mask: null };

  return withErrorContext(paths.depth, () => {
    const { depth, depthScale, format } = convertReadings(readings, paths, explicitCamera ? cameraFile : {});
    const frame: Frame = {
      kind: 'frame',
      width,
      height,
      colors,
      depth,
      mask: isMaskOfColor ? null : mask,
      ...(hasMultipleObjects && { hasMultipleObjects }),
      camera: { ...lens, depthScale },
      ...scale,
      ...(colorView && { colorView: { ...colorView, mask: isMaskOfColor ? mask : null } }),
    };
    const pointCount = findValidPixels(frame).length;
    if (pointCount === 0)
      throw new InputError(mask ? 'has no depth readings inside its mask' : 'has no depth readings');
    assertWithinLimit(MAX_UNTHINNED_POINTS, pointCount, 'points');
    return { frame, calibration: { camera: camera ?? 'none', ...format } };
  });
}

/** `format` describes the file, and `depthScale` the integers in `depth`. They differ for a file of floats. */
function convertReadings(
  { data }: DepthImage,
  paths: FramePaths,
  camera: Partial<CameraFile>,
): { depth: Uint16Array; depthScale: number; format: Omit<Calibration, 'camera'> } {
  if (!data.some((value) => value > 0)) throw new InputError('has no depth readings');
  if (data instanceof Float32Array) {
    const { fileScale, ...converted } = convertFloatDepth(data, paths.depthScale, camera.depthScale);
    const basis = paths.depthScale ? 'given' : fileScale === 1 ? 'format' : 'camera';
    return { ...converted, format: { encoding: 'linear', depthScale: fileScale, basis } };
  }
  const format = resolveDepthFormat(data, paths, camera);
  return { depth: decodeReadings(data, format.encoding), depthScale: format.depthScale, format };
}

function resolveDepthFormat(
  readings: Uint16Array,
  paths: FramePaths,
  { depthScale, encoding = 'linear' }: Partial<CameraFile>,
): Omit<Calibration, 'camera'> {
  if (paths.depthScale) return { encoding, depthScale: paths.depthScale, basis: 'given' };
  // A preset such as `kinect` names a sensor, whose frames are also stored raw or at other scales.
  const isSensor =
    !paths.location && CAMERA_PRESETS.has(paths.camera?.toLowerCase() ?? '') && depthScale === MILLIMETRES;
  if (depthScale && (encoding !== 'linear' || !isSensor)) return { encoding, depthScale, basis: 'camera' };
  const defaultScale = depthScale ?? CAMERA_PRESETS.get(getLayoutPreset(paths.depth) ?? '')?.depthScale;
  const format = inferDepthFormat(readings, defaultScale);
  return {
    ...format,
    basis: !defaultScale || format.encoding !== 'linear' ? 'readings' : depthScale ? 'camera' : 'layout',
  };
}
