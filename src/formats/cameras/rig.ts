// Frames whose colour and depth come from two cameras.
import { InputError } from '../../data/errors';
import { type ColorView, type Lens, projectRay } from '../../data/frame';
import { range } from '../../data/lists';
import type { Pose } from '../../data/pose';
import type { Image, Size } from '../images/image';
import { hasSameAspectRatio, resampleImage } from '../images/resample';
import { type CameraFile, resolveLens, scaleLens } from './lens';

/** Depth is rendered at the colour image's size. Beyond full HD, that adds points but no detail of any depth sensor. */
const MAX_ALIGNED_PIXELS = 1920 * 1200;
const ALIGNED_NAME =
  /(?<![a-z]|no[tn][-_ ])(aligned|registered|transformed)(?![a-z]|_depth_to_infra)|depth[-_ ](to|in)[-_ ](rgb|colou?r)/i;

/** The lens of a depth image, and its colours: of the same pixels, or as another camera saw them. */
export interface Registration {
  lens: Lens;
  colors: Uint8Array | null;
  colorView?: ColorView;
  colorScale?: number;
}

/** The colours of an image that is aligned with `depth`. */
export function fitColors(color: Image<Uint8Array>, depth: Size): Omit<Registration, 'lens'> {
  const colors = resampleImage(color, depth, true);
  return { colors, ...(color.width !== depth.width && { colorScale: depth.width / color.width }) };
}

/** Whether the name of a depth file or topic says that it is aligned to the colour camera. */
export function isAlignedName(name: string): boolean {
  return ALIGNED_NAME.test(name);
}

/** Relates the images by a camera file, which may hold two cameras. `isAligned` is what the depth image's name says. */
export function registerImages(
  camera: CameraFile,
  depth: Size,
  color: Image<Uint8Array> | undefined,
  { isAligned, rectified }: { isAligned: boolean; rectified?: boolean },
): Registration {
  const { depthCamera, depthToColor } = camera;
  const hasDepthSize = ({ width, height }: CameraFile): boolean => width === depth.width && height === depth.height;
  const isOfDepthCamera =
    depthCamera &&
    !isAligned &&
    (hasDepthSize(depthCamera) === hasDepthSize(camera)
      ? !depthCamera.width || hasSameAspectRatio(depthCamera as Size, depth)
      : hasDepthSize(depthCamera));
  if (isOfDepthCamera) {
    const lens = resolveLens(depthCamera, depth, depth, rectified);
    if (!color) return { lens, colors: null };
    const colorLens = resolveLens(camera, color, color, rectified);
    if (depthToColor) return { lens, ...createColorView(color, colorLens, depthToColor) };
    // A dump of a sensor's calibration lists both cameras even for aligned images, so it must show more than that.
    const isUnaligned = camera.isRig || (hasDepthSize(depthCamera) && Boolean(camera.width) && !hasDepthSize(camera));
    if (isUnaligned && !haveSameView(lens, depth, colorLens, color))
      throw new InputError('has different cameras for depth and colour, but no depthToColor to align their images by');
  }
  if (!color && !camera.width && camera.cx > depth.width)
    throw new InputError(
      `is for images wider than the depth image's ${depth.width} pixels, and gives no width and height`,
    );
  const lens = resolveLens(camera, depth, color ?? depth, rectified);
  return { lens, colors: null, ...(color && fitColors(color, depth)) };
}

/** The colours of an image from a camera of its own, whose lens is `lens`. */
export function createColorView(color: Image<Uint8Array>, lens: Lens, depthToColor: Pose): Omit<Registration, 'lens'> {
  const divisor = Math.ceil(Math.sqrt((color.width * color.height) / MAX_ALIGNED_PIXELS));
  const [width, height] = [color.width, color.height].map((side) => Math.ceil(side / divisor));
  const { colors, ...scale } = fitColors(color, { width, height });
  const scaledLens = scaleLens(lens, width / color.width, height / color.height);
  return { ...scale, colors: null, colorView: { width, height, colors, lens: scaledLens, depthToColor } };
}

/** Whether two lenses map each ray to the same part of their images, within a pixel of the first. */
export function haveSameView(lens: Lens, size: Size, otherLens: Lens, otherSize: Size): boolean {
  const scaled = scaleLens(otherLens, size.width / otherSize.width, size.height / otherSize.height);
  return range(9).every((i) => {
    const x = (((i % 3) / 2) * size.width - lens.cx) / lens.fx;
    const y = ((Math.floor(i / 3) / 2) * size.height - lens.cy) / lens.fy;
    const [[u, v], [otherU, otherV]] = [projectRay(lens, x, y), projectRay(scaled, x, y)];
    return Math.hypot(u - otherU, v - otherV) <= 1;
  });
}
