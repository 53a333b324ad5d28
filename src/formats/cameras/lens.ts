import { AmbiguityError, InputError } from '../../data/errors';
import { type Lens, projectRay } from '../../data/frame';
import { range } from '../../data/lists';
import type { Pose } from '../../data/pose';
import type { DepthEncoding } from '../depth';
import type { Size } from '../images/image';
import { formatSize, hasSameAspectRatio } from '../images/resample';

/** A camera as a file or preset states it. Its size is that of the images that it was calibrated for. */
export interface CameraFile extends Lens, Partial<Size> {
  /** The lens of rectified images, from a ROS projection matrix. */
  projection?: Lens;
  /** The name of a distortion model that `distortion` cannot express. */
  unsupportedModel?: string;
  /** The ROS topic of the calibrated images. */
  topic?: string;
  depthScale?: number;
  encoding?: DepthEncoding;
  /** The principal point is the centre of the image, whatever its size. */
  centred?: boolean;
  /** Where the file has a camera for depth too, this one is the colour camera. */
  depthCamera?: CameraFile;
  depthToColor?: Pose;
  /** The file has `camera` and `colorCamera`, so it describes two images that are not aligned. */
  isRig?: boolean;
}

/** For a frame whose readings are only counted. */
export const UNKNOWN_CAMERA: CameraFile = { fx: Number.NaN, fy: Number.NaN, cx: Number.NaN, cy: Number.NaN };

const RECTIFIED_NAME = /(?<![a-z])(rect|rectified|undistorted)(?![a-z])/i;
const RAW_NAME = /(?<![a-z])(raw|unrectified|distorted)(?![a-z])/i;

/** Whether images are rectified, if their paths or topics say so and agree. RealSense's `image_rect_raw` is rectified. */
export function inferRectification(paths: string[]): boolean | undefined {
  const names = paths.map((path) => path.split(/[/\\]/).slice(-2).join('/'));
  const answers = new Set(names.flatMap((name) => RECTIFIED_NAME.test(name) || (RAW_NAME.test(name) ? false : [])));
  return answers.size === 1 ? answers.has(true) : undefined;
}

/** The lens in the pixels of the `depth` image. A camera without a size belongs to the image that it is centred in. */
export function resolveLens(camera: CameraFile, depth: Size, color: Size, rectified?: boolean): Lens {
  const { fx, fy, cx, cy, distortion, width, height, unsupportedModel } = camera;
  if (camera.centred) return { fx, fy, cx: (depth.width - 1) / 2, cy: (depth.height - 1) / 2 };
  const getCentreOffset = (image: Size): number => Math.abs(cx / image.width - 0.5);
  const size = width && height ? { width, height } : getCentreOffset(color) < getCentreOffset(depth) ? color : depth;
  if (!hasSameAspectRatio(size, depth))
    throw new InputError(`is for images of ${formatSize(size)}, but the depth image is ${formatSize(depth)}`);
  const [raw, projection] = [
    { fx, fy, cx, cy, ...(distortion && { distortion }) },
    camera.projection ?? { fx, fy, cx, cy },
  ].map((lens) => scaleLens(lens, depth.width / size.width, depth.height / size.height));
  if (rectified) return projection;
  if (unsupportedModel)
    throw new InputError(`has the distortion model ${unsupportedModel}, so it serves only images that are rectified`, {
      option: 'rectified',
    });
  const shift = rectified === undefined && camera.projection ? computeMaxShift(raw, projection, depth) : 0;
  if (shift <= 1) return raw;
  throw new AmbiguityError(
    `describes both raw and rectified images, which differ by up to ${shift.toFixed(1)} pixels, and no name says which these are`,
    { option: 'rectified', candidates: [{ value: true }, { value: false }] },
  );
}

export function scaleLens(lens: Lens, x: number, y: number): Lens {
  return { ...lens, fx: lens.fx * x, fy: lens.fy * y, cx: lens.cx * x + (x - 1) / 2, cy: lens.cy * y + (y - 1) / 2 };
}

/** The largest distance between the pixels of one ray in the two lenses, on a 9 × 9 grid. */
function computeMaxShift(raw: Lens, { fx, fy, cx, cy }: Lens, { width, height }: Size): number {
  const shifts = range(81).map((i) => {
    const [column, row] = [((i % 9) / 8) * (width - 1), (Math.floor(i / 9) / 8) * (height - 1)];
    const [rawColumn, rawRow] = projectRay(raw, (column - cx) / fx, (row - cy) / fy);
    return Math.hypot(rawColumn - column, rawRow - row);
  });
  return Math.max(...shifts);
}
