// Which topics a bridge has, from its rosapi node or else from the names that the user gave.
import { dirname, join } from 'pathe';
import type { Message } from '../../formats/ros/messages';
import { getBaseTopic, type Topic } from '../../formats/ros/topics';
import type { Operation, Rosbridge } from './rosbridge';

const CAMERA_INFO = 'sensor_msgs/CameraInfo';
/** A field that only messages of this type have. */
const TYPES_BY_FIELD = {
  encoding: 'sensor_msgs/Image',
  format: 'sensor_msgs/CompressedImage',
  point_step: 'sensor_msgs/PointCloud2',
  distortion_model: CAMERA_INFO,
  transforms: 'tf2_msgs/TFMessage',
};

/** Undefined if the bridge runs without rosapi. */
export async function listTopics(bridge: Rosbridge): Promise<Topic[] | undefined> {
  const { topics, types } = ((await bridge.callService('/rosapi/topics')) ?? {}) as Record<string, unknown>;
  if (!Array.isArray(topics) || !Array.isArray(types)) return undefined;
  return topics.map((name, index) => ({ name: String(name), type: String(types[index]) }));
}

export function inferTopic(name: string, sample: Message): Topic {
  const [, type = 'an unknown type'] = Object.entries(TYPES_BY_FIELD).find(([field]) => field in sample) ?? [];
  return { name, type, sample };
}

/** The calibration and transform topics that by convention go with `topics`. */
export function listConventionalTopics(topics: Topic[]): Topic[] {
  const images = topics.filter(({ type }) => type.endsWith('Image'));
  return [
    ...images.map(({ name }) => ({ name: join(dirname(getBaseTopic(name)), 'camera_info'), type: CAMERA_INFO })),
    ...['/tf', '/tf_static'].map((name) => ({ name, type: TYPES_BY_FIELD.transforms })),
  ];
}

/** Pixels come as CBOR, which needs no base64, and the bridge queues only the newest message of them. */
export function createSubscription({ name, type }: Pick<Topic, 'name'> & Partial<Topic>): Operation {
  const hasPixels = !type || /(Image|PointCloud2)$/.test(type);
  return { op: 'subscribe', topic: name, type, ...(hasPixels && { compression: 'cbor', queue_length: 1 }) };
}
