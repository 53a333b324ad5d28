import { dirname } from 'pathe';
import { AmbiguityError, InputError } from '../../data/errors';
import { isAlignedName } from '../cameras/rig';
import { type AnyImageMessage, getEncoding } from './images';
import { getFrameId, getTypeName, type Message } from './messages';
import { isDepthEncoding } from './raw-images';

export interface Topic {
  name: string;
  /** Such as `sensor_msgs/Image` or `sensor_msgs/msg/Image`. */
  type: string;
  /** Its first message, whose `data` may be left out. Without one, the topic is judged by its name. */
  sample?: Message;
}

export interface TopicSelection {
  /** Depth images or point clouds. */
  depth: string;
  color?: string;
  /** The user named `color`, so a frame is refused if it cannot be used. */
  isColorRequired: boolean;
  depthInfo?: string;
  colorInfo?: string;
  transforms: string[];
}

type Role = 'depth' | 'cloud' | 'color' | 'info' | 'transforms' | 'other';

const TRANSPORT_SUFFIX = /\/compressed(Depth)?$/;
/** Images in a depth or colour encoding that are neither. */
const AUXILIARY_NAME =
  /(?<![a-z])(ir|infra(red)?|confidence|conf|disparity|amplitude|intensity|thermal|mask|labels?|segmentation|semantic|normals?|debug)(?![a-z])/i;
const DEPTH_NAME = /(?<!(rgb|colou?r)_to_)depth/i;
const MAX_LISTED_TOPICS = 12;

/** Finds the topics that make frames. Each of `requested` takes its role; a role with several candidates is an error. */
export function selectTopics(topics: Topic[], requested: string[] = []): TopicSelection {
  const given = [...new Set(requested.map((name) => findTopic(topics, name)))];
  const listCandidates = (...roles: Role[]): Topic[] => {
    const named = given.filter((topic) => roles.includes(getRole(topic)));
    if (named.length > 1) throw new InputError(`takes one ${roles[0]} topic, not ${formatNames(named)}`);
    const isCandidate = (topic: Topic): boolean => roles.includes(getRole(topic)) && !isAuxiliary(topic);
    return named.length > 0 ? named : topics.filter(isCandidate);
  };
  const findInfo = (image: Topic): Topic | undefined => findCameraInfo(image, topics, given);

  const depth = chooseDepth(listCandidates('depth', 'cloud'), findInfo);
  if (!depth) {
    const listing = topics.length > 0 ? `Its topics are ${formatNames(topics)}` : 'It has no messages';
    throw new InputError(`has no depth images or point clouds. ${listing}`);
  }
  const transforms = topics.filter((topic) => getRole(topic) === 'transforms').map(({ name }) => name);
  if (getRole(depth) === 'cloud') return { depth: depth.name, isColorRequired: false, transforms };
  const color = chooseColor(listCandidates('color'), depth, findInfo);
  return {
    depth: depth.name,
    color: color?.name,
    isColorRequired: given.some((topic) => topic === color),
    depthInfo: findInfo(depth)?.name,
    colorInfo: color && findInfo(color)?.name,
    transforms,
  };
}

export function listSelectedTopics({ depth, color, depthInfo, colorInfo, transforms }: TopicSelection): string[] {
  return [...new Set([depth, color, depthInfo, colorInfo, ...transforms])].filter((name) => name !== undefined);
}

/** Without the suffix of its transport. */
export function getBaseTopic(name: string): string {
  return name.replace(TRANSPORT_SUFFIX, '');
}

function findTopic(topics: Topic[], name: string): Topic {
  const getKey = (text: string): string => text.replace(/^\//, '');
  const topic =
    topics.find((other) => getKey(other.name) === getKey(name)) ??
    topics.find((other) => getKey(getBaseTopic(other.name)) === getKey(name));
  if (topic && getRole(topic) !== 'other') return topic;
  if (topic) throw new InputError(`has ${topic.type} on ${name}, which is not an image or a point cloud`);
  const usable = topics.filter((other) => ['depth', 'cloud', 'color'].includes(getRole(other)));
  throw new InputError(`has no messages on ${name}. Its topics are ${formatNames(usable[0] ? usable : topics)}`);
}

function getRole({ name, type, sample }: Topic): Role {
  const typeName = getTypeName(type);
  if (typeName === 'PointCloud2') return 'cloud';
  if (typeName === 'CameraInfo') return 'info';
  if (typeName === 'TFMessage') return 'transforms';
  if (typeName !== 'Image' && typeName !== 'CompressedImage') return 'other';
  const encoding = sample && getEncoding(sample as AnyImageMessage);
  return (encoding ? isDepthEncoding(encoding) : DEPTH_NAME.test(getBaseTopic(name))) ? 'depth' : 'color';
}

/** Whether a topic is used only on request. */
function isAuxiliary(topic: Topic): boolean {
  const { name, sample } = topic;
  // A namespace may hold any word, so only the last two segments count. RealSense bags have one more.
  const segments = getBaseTopic(name)
    .replace(/\/data$/, '')
    .split('/');
  const tail = segments.slice(-2).join('/');
  if (getRole(topic) !== 'color') return AUXILIARY_NAME.test(tail);
  // A picture of depth, or the `compressedDepth` transport that a driver advertises for every image.
  return (
    AUXILIARY_NAME.test(tail) || /\/depth(_\d)?\//i.test(`/${tail}/`) || (!sample && name.endsWith('compressedDepth'))
  );
}

/** The streams of one camera are ranked. Several cameras are a choice for the user. */
function chooseDepth(candidates: Topic[], findInfo: (image: Topic) => Topic | undefined): Topic | undefined {
  const isImage = (topic: Topic): boolean => getRole(topic) === 'depth';
  const preferred = keepBest(candidates, (topic) => (isImage(topic) ? (findInfo(topic) ? 2 : 0) : 1));
  const best = [...Map.groupBy(preferred, ({ name }) => getCameraNamespace(name)).values()].flatMap((streams) =>
    keepBest(streams, ({ name }) => isAlignedName(name), ...STREAM_PREFERENCES),
  );
  if (best.length > 1) throw createAmbiguityError('depth', candidates);
  return best[0];
}

function chooseColor(
  candidates: Topic[],
  depth: Topic,
  findInfo: (image: Topic) => Topic | undefined,
): Topic | undefined {
  const depthSegments = depth.name.split('/');
  const best = keepBest(
    candidates,
    ({ name }) => name.startsWith(`${getCameraNamespace(depth.name)}/`),
    (topic) => haveSameFrame(topic, depth),
    (topic) => findInfo(topic) !== undefined,
    ({ name, sample }) => !/mono|8UC1/.test((sample && getEncoding(sample as AnyImageMessage)) ?? name),
    ({ name }) => /colou?r|rgb/i.test(name),
    // A stereo camera's depth is that of its left image.
    ({ name }) => !/right/i.test(name) || /right/i.test(depth.name),
    ({ name }) => /colou?r|rgb/i.test(dirname(getBaseTopic(name))),
    ({ name }) =>
      getBaseTopic(name)
        .split('/')
        .slice(0, -1)
        .filter((segment) => depthSegments.includes(segment)).length,
    ({ name }) => /rect/.test(name) === /rect/.test(depth.name),
    ({ name }) => /colou?r$/.test(getBaseTopic(name)),
    ...STREAM_PREFERENCES,
  );
  // Images in the depth camera's own frame all show the same view.
  if (best.length > 1 && !haveSameFrame(best[0], depth)) throw createAmbiguityError('colour', best);
  return best[0];
}

/** Among the variants of one image: no transport, then the one for depth, then the driver's own output. */
const STREAM_PREFERENCES: ((topic: Topic) => boolean)[] = [
  ({ name }) => !TRANSPORT_SUFFIX.test(name),
  ({ name }) => name.endsWith('compressedDepth'),
  ({ name }) => /\/image(_depth)?_rect(_raw)?$/.test(getBaseTopic(name)),
  ({ name }) => /\/image_raw$/.test(getBaseTopic(name)),
];

/** `camera_info` beside the image by convention, or else the only one that can belong to it. */
function findCameraInfo(image: Topic, topics: Topic[], given: Topic[]): Topic | undefined {
  const base = getBaseTopic(image.name);
  const infos = topics.filter((topic) => getRole(topic) === 'info');
  const isOnlyCamera = (info: Topic): boolean => infos.length === 1 && !(info.sample && image.sample);
  const directories = [base, dirname(base), base.replace(/image\/data$/, 'info')];
  const related = infos.filter(
    (info) =>
      directories.includes(dirname(info.name)) ||
      haveSameFrame(info, image) ||
      ((isOnlyCamera(info) || given.includes(info)) && (getRole(image) === 'depth' || !info.sample)),
  );
  return keepBest(
    related,
    (info) => given.includes(info) && DEPTH_NAME.test(info.name) === DEPTH_NAME.test(base),
    ({ name }) => directories.includes(dirname(name)),
    ({ name }) => DEPTH_NAME.test(name) === DEPTH_NAME.test(base),
  )[0];
}

/** `/camera` for `/camera/depth/image_raw`, `/camera/aligned_depth_to_color/image_raw` and `/camera/points`. */
function getCameraNamespace(name: string): string {
  const device = /^\/device_\d+(?=\/sensor_)/.exec(name)?.[0];
  const stream = /\/(aligned_)?depth(_(registered|to_\w+|image\w*))?(\/|$)/i.exec(name);
  return device ?? name.slice(0, stream?.index ?? getBaseTopic(name).lastIndexOf('/'));
}

function haveSameFrame(a: Topic, b: Topic): boolean {
  return Boolean(a.sample && b.sample && getFrameId(a.sample) === getFrameId(b.sample));
}

/** The items with the highest first score, of those the ones with the highest second score, and so on. */
function keepBest<T>(items: T[], ...scores: ((item: T) => number | boolean)[]): T[] {
  return scores.reduce((kept, getScore) => {
    const highest = Math.max(...kept.map((item) => Number(getScore(item))));
    return kept.filter((item) => Number(getScore(item)) === highest);
  }, items);
}

function createAmbiguityError(role: string, candidates: Topic[]): AmbiguityError {
  return new AmbiguityError(`has several ${role} topics: ${candidates.map(({ name }) => name).join(', ')}`, {
    option: 'topic',
    candidates: candidates.map(({ name }) => ({ value: name })),
  });
}

function formatNames(topics: Topic[]): string {
  const names = topics.slice(0, MAX_LISTED_TOPICS).map(({ name, type }) => `${name} (${type})`);
  return names.join(', ') + (topics.length > names.length ? ` and ${topics.length - names.length} more` : '');
}
