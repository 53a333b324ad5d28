// The ROS messages that frames are made of, as plain objects with the field names of their definitions.
import { InputError } from '../../data/errors';
import { viewAsBytes } from '../../data/lists';
import type { Stamp } from '../../data/stamp';

export interface Header {
  /** ROS 1 spells it `secs` and `nsecs`. */
  stamp: Partial<Stamp & { secs: number; nsecs: number }>;
  frame_id: string;
}

/** As JSON, rosbridge sends bytes in base64. */
type Bytes = Uint8Array | string | number[];

export interface ImageMessage {
  header: Header;
  height: number;
  width: number;
  encoding: string;
  is_bigendian: number | boolean;
  step: number;
  data: Bytes;
  /** Metres per unit, which librealsense appends. */
  depth_units?: number;
}

export interface CompressedImageMessage {
  header: Header;
  format: string;
  data: Bytes;
}

export interface PointCloudMessage {
  header: Header;
  height: number;
  width: number;
  fields: { name: string; offset: number; datatype: number }[];
  is_bigendian: number | boolean;
  point_step: number;
  row_step: number;
  data: Bytes;
}

export interface Transform {
  translation: Record<'x' | 'y' | 'z', number>;
  rotation: Record<'x' | 'y' | 'z' | 'w', number>;
}

export interface TransformsMessage {
  transforms: { header: Header; child_frame_id: string; transform: Transform }[];
}

/** A message of any type. */
export type Message = object & { header?: Header };

/** `Image` for both `sensor_msgs/Image` and `sensor_msgs/msg/Image`. The first tf library's `tfMessage` is a `TFMessage`. */
export function getTypeName(type: string): string {
  const name = /^(?:sensor_msgs|tf2_msgs|tf|geometry_msgs|std_msgs)\/(?:msg\/)?(\w+)$/.exec(type)?.[1] ?? type;
  return name === 'tfMessage' ? 'TFMessage' : name;
}

export function getStamp({ header }: Message): Stamp {
  const { sec, nanosec, secs = 0, nsecs = 0 } = header?.stamp ?? {};
  return { sec: Number(sec ?? secs), nanosec: Number(nanosec ?? nsecs) };
}

/** Without the leading slash, which tf2 ignores. */
export function normalizeFrameId(frameId = ''): string {
  return frameId.replace(/^\//, '');
}

export function getFrameId({ header }: Message): string {
  return normalizeFrameId(header?.frame_id);
}

export function getBytes({ data }: { data: Bytes }): Uint8Array {
  if (ArrayBuffer.isView(data)) return viewAsBytes(data);
  try {
    return typeof data === 'string' ? Uint8Array.fromBase64(data) : Uint8Array.from(data);
  } catch {
    throw new InputError('has a message whose data is neither bytes nor base64');
  }
}
