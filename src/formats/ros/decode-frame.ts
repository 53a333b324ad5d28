import { AmbiguityError, InputError, type Notice, withErrorContext } from '../../data/errors';
import type { Frame } from '../../data/frame';
import { IDENTITY, type Pose } from '../../data/pose';
import type { StampedSource } from '../../data/stamp';
import { type CameraFile, inferRectification, resolveLens, UNKNOWN_CAMERA } from '../cameras/lens';
import { parseCameraInfo } from '../cameras/parse';
import {
  createColorView,
  fitColors,
  haveSameView,
  isAlignedName,
  type Registration,
  registerImages,
} from '../cameras/rig';
import { convertFloatDepth, MILLIMETRES } from '../depth';
import type { DepthImage, Image } from '../images/image';
import { hasSameAspectRatio } from '../images/resample';
import { type AnyImageMessage, decodeColorMessage, decodeDepthMessage } from './images';
import { getFrameId, getStamp, type ImageMessage, type Message, type PointCloudMessage } from './messages';
import { decodePointCloud } from './point-cloud';
import { getBaseTopic, type TopicSelection } from './topics';

export interface DecodingOptions {
  /** Replaces the `CameraInfo` messages. */
  camera?: CameraFile;
  /** Depth units in a metre. */
  depthScale?: number;
  /** By default, as in ROS, only images on a topic with `rect` in its name are. */
  rectified?: boolean;
  /** A frame without a camera gets a lens of NaN, instead of an error. */
  allowMissingCamera?: boolean;
  onNotice?: (notice: Notice) => void;
}

export interface FrameMessages {
  /** An image or a point cloud. */
  depth: Message;
  /** The nearest in time. */
  color?: Message;
  /** If not, `color` only identifies the camera, so that all frames have the same coordinates. */
  isColorCurrent?: boolean;
  depthInfo?: Message;
  colorInfo?: Message;
  /** Between the frames that the two images' headers name. */
  depthToColor?: Pose;
}

export async function decodeFrame(
  messages: FrameMessages,
  topics: TopicSelection,
  options: DecodingOptions,
): Promise<StampedSource> {
  const { depth: message, color: colorMessage, isColorCurrent } = messages;
  const [stamp, frameId] = [getStamp(message), message.header?.frame_id || null];
  if ('fields' in message) {
    const source = await withErrorContext(topics.depth, () => decodePointCloud(message as PointCloudMessage));
    return { source, stamp, frameId };
  }
  const readings = await withErrorContext(topics.depth, () => decodeDepthMessage(message as AnyImageMessage));
  const { depth, depthScale } = await withErrorContext(topics.depth, () => convertDepth(readings, message, options));
  const decodeColor = (): Promise<Image<Uint8Array> | undefined> =>
    withErrorContext(topics.color ?? '', () => colorMessage && decodeColorMessage(colorMessage as AnyImageMessage));
  const { lens, colors, colorView, ...scale } = await registerMessages(
    readings,
    decodeColor,
    messages,
    topics,
    options,
  );
  if (topics.color && !isColorCurrent && (colors || colorView || !colorMessage)) {
    const detail = `${topics.color} has no image near the time of some depth images, so those frames have no colour`;
    options.onNotice?.({ code: 'unpaired-depth', detail });
  }
  const source: Frame = {
    kind: 'frame',
    width: readings.width,
    height: readings.height,
    colors: isColorCurrent ? colors : null,
    depth,
    mask: null,
    camera: { ...lens, depthScale },
    ...scale,
    ...(colorView && { colorView: isColorCurrent ? colorView : { ...colorView, colors: null } }),
  };
  return { source, stamp, frameId: (colorView && colorMessage?.header?.frame_id) || frameId };
}

/** By REP 118, integers are millimetres and floats are metres. */
function convertDepth(
  { data }: DepthImage,
  message: Partial<ImageMessage>,
  { depthScale, camera }: DecodingOptions,
): { depth: Uint16Array; depthScale: number } {
  if (data instanceof Float32Array) return convertFloatDepth(data, depthScale, camera?.depthScale);
  // The unit is a float32, whose inverse is not round.
  const stated = Number((1 / (message.depth_units ?? 0)).toPrecision(6));
  const isStated = stated >= 1 && Number.isFinite(stated);
  return { depth: data, depthScale: depthScale ?? (isStated ? stated : (camera?.depthScale ?? MILLIMETRES)) };
}

/** Decides from the headers, the calibrations and the transform how the colour image relates to the depth image. */
async function registerMessages(
  depth: DepthImage,
  decodeColor: () => Promise<Image<Uint8Array> | undefined>,
  messages: FrameMessages,
  topics: TopicSelection,
  options: DecodingOptions,
): Promise<Registration> {
  const isRectified = (topic = ''): boolean => options.rectified ?? inferRectification([getBaseTopic(topic)]) ?? false;
  const isAligned = isAlignedName(topics.depth);
  if (options.camera?.depthCamera)
    return registerImages(options.camera, depth, await decodeColor(), {
      isAligned,
      rectified: options.rectified ?? false,
    });

  const parseInfo = (topic = '', info?: Message) => withErrorContext(topic, () => info && parseCameraInfo(info));
  const colorCamera = await parseInfo(topics.colorInfo, messages.colorInfo);
  const isSameFrame = isAligned || (messages.color && getFrameId(messages.color) === getFrameId(messages.depth));
  const camera =
    options.camera ??
    (await parseInfo(topics.depthInfo, messages.depthInfo)) ??
    (isSameFrame ? colorCamera : undefined) ??
    (options.allowMissingCamera ? UNKNOWN_CAMERA : undefined);
  if (!camera)
    throw new AmbiguityError(`has no camera: no CameraInfo message calibrates ${topics.depth}`, {
      option: 'camera',
      candidates: [],
    });
  const lens = await withErrorContext(topics.depthInfo ?? topics.depth, () =>
    resolveLens(camera, depth, depth, isRectified(topics.depth)),
  );
  if (!messages.color) return { lens, colors: null };

  const color = colorCamera || isSameFrame || topics.isColorRequired ? await decodeColor() : undefined;
  const colorLens =
    color &&
    colorCamera &&
    (await withErrorContext(topics.colorInfo ?? '', () =>
      resolveLens(colorCamera, color, color, isRectified(topics.color)),
    ));
  const depthToColor = isSameFrame ? IDENTITY : messages.depthToColor;
  if (color && hasSameAspectRatio(color, depth)) {
    // Some drivers give aligned depth a frame of its own, and then only the equal lenses show that it is aligned.
    const isSameView = colorLens ? haveSameView(lens, depth, colorLens, color) : isSameFrame || !depthToColor;
    if (isAligned || (isSameView && (isSameFrame || !depthToColor))) return { lens, ...fitColors(color, depth) };
  }
  if (color && colorLens && depthToColor) return { lens, ...createColorView(color, colorLens, depthToColor) };

  const missing = colorCamera
    ? `no transform leads from ${getFrameId(messages.depth)} to ${getFrameId(messages.color)}`
    : 'it has no CameraInfo';
  const detail = `${topics.color} is not aligned with ${topics.depth}, and ${missing}`;
  if (topics.isColorRequired) throw new InputError(detail, { option: 'camera' });
  options.onNotice?.({ code: 'unaligned-color', detail: `${detail}, so frames have no colour` });
  return { lens, colors: null };
}
