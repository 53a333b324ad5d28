// librealsense writes ROS 1 bags with conventions of its own, which are translated here into those of a ROS driver.
import { InputError } from '../../data/errors';
import { convertToMatrix } from '../clouds/orientation';
import { getTypeName, type ImageMessage, type Message, type Transform } from '../ros/messages';
import { type LoggedTopic, readIntactMessages } from './message-log';

const STREAM_TOPIC = /^(?<sensor>(?<device>\/device_\d+)\/sensor_\d+)\/(?<stream>\w+_\d+)\/(?:tf\/(?<group>\d+)$)?/;

/** Names each stream's frame, makes its extrinsics a static transform, and gives depth images their unit. */
export function adaptRealSenseTopics(topics: LoggedTopic[]): LoggedTopic[] {
  return topics.map((topic) => {
    const groups = STREAM_TOPIC.exec(topic.name)?.groups;
    if (!groups) return topic;
    const { sensor, device, stream, group } = groups;
    const frameId = `${device.slice(1)}/${stream}`;
    const mapMessages =
      (convert: (message: Message) => Message): LoggedTopic['readMessages'] =>
      () =>
        topic
          .readMessages()
          .map((item) => (item instanceof InputError ? item : { ...item, message: convert(item.message) }));

    if (group && getTypeName(topic.type) === 'Transform') {
      const header = { stamp: {}, frame_id: `${device.slice(1)}/reference_${group}` };
      const readMessages = mapMessages((transform) => ({
        transforms: [{ header, child_frame_id: frameId, transform: invertTransform(transform as Transform) }],
      }));
      return { ...topic, name: `${topic.name}/tf_static`, type: 'tf2_msgs/TFMessage', readMessages };
    }
    const isUnitTopic = ({ name, type }: LoggedTopic): boolean =>
      name.replace(' ', '_') === `${sensor}/option/Depth_Units/value` && getTypeName(type) === 'Float32';
    const unit = readIntactMessages(topics.find(isUnitTopic)).next().value?.message as { data: number } | undefined;
    const readMessages = mapMessages((message) => ({
      ...message,
      header: { stamp: message.header?.stamp ?? {}, frame_id: frameId },
      depth_units: (message as ImageMessage).depth_units || unit?.data,
    }));
    return { ...topic, readMessages };
  });
}

/** librealsense stores the motion from the reference stream into each stream, and tf the opposite. */
function invertTransform({ translation: t, rotation: q }: Transform): Transform {
  const inverse = convertToMatrix([q.w, -q.x, -q.y, -q.z]);
  const [x, y, z] = [0, 3, 6].map((row) => -(inverse[row] * t.x + inverse[row + 1] * t.y + inverse[row + 2] * t.z));
  return { translation: { x, y, z }, rotation: { ...q, w: -q.w } };
}
