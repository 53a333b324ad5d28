import { catchInputError, InputError, type Notice, withErrorContext } from '../../data/errors';
import { convertToSeconds, type Stamp } from '../../data/stamp';
import type { OpenFile } from '../archives/archive';
import { readCamera } from '../cameras/read';
import type { RecordingPaths } from '../datasets/entry';
import type { ReadFile } from '../datasets/read';
import { FrameAssembler } from '../ros/assembler';
import type { DecodingOptions } from '../ros/decode-frame';
import { getFrameId, getStamp, getTypeName, type Message, type TransformsMessage } from '../ros/messages';
import { selectTopics, type TopicSelection } from '../ros/topics';
import { MAX_TRANSFORM_GAP } from '../ros/transforms';
import { findMissingParts } from './bag-metadata';
import { type LoggedMessage, type LoggedTopic, openMessageLog, readIntactMessages } from './message-log';
import type { DecodedFrame, RecordingReader } from './reader';
import { adaptRealSenseTopics } from './realsense';

const SAMPLED_TYPES = ['Image', 'CompressedImage', 'CameraInfo'];
/** In seconds. No sensor's latency exceeds it, so a larger difference between stamps is one between clocks. */
const MAX_LATENCY = 1;

/** Opens a bag, an MCAP file or the parts of a ROS 2 bag. */
export async function openRosRecording(
  files: RecordingPaths,
  read: ReadFile,
  open: OpenFile,
): Promise<RecordingReader> {
  const { recording: path, parts, topic: requested = [], camera, depthScale, rectified, allowMissingCamera } = files;
  const options = {
    camera: camera ? await readCamera(camera, read) : undefined,
    depthScale,
    rectified,
    allowMissingCamera,
  };
  const log = await withErrorContext(path, () => openMessageLog(parts, open));
  const topics = new Map(adaptRealSenseTopics(log.topics).map((topic) => [topic.name, topic]));
  const samples = new Map([...topics].map(([name, topic]) => [name, readSample(topic)]));
  const selection = await withErrorContext(path, () => {
    const described = [...topics].map(([name, { type }]) => ({ name, type, sample: samples.get(name)?.message }));
    const selected = catchInputError(() => selectTopics(described, [requested].flat()));
    if (!(selected instanceof InputError)) return selected;
    const { detail, ...fields } = selected.diagnostic;
    throw log.truncated ? new InputError(`is truncated, and ${detail}`, fields) : selected;
  });
  const [depthSample, colorSample] = [selection.depth, selection.color ?? ''].map((name) => samples.get(name));
  const getTime = hasCommonClock(depthSample, colorSample) ? getStampTime : ({ time }: LoggedMessage) => time;
  const frameCount = (topics.get(selection.depth) as LoggedTopic).count;

  const notices = new Map<string, Notice>();
  const onNotice = (notice: Notice): void => void notices.getOrInsert(notice.code, { ...notice, path });
  const createCursor = (): FrameCursor => new FrameCursor(topics, selection, getTime, { ...options, onNotice });
  let cursor = createCursor();
  // A part that is given by itself stands for no more than it holds.
  const missingParts = parts.length === 1 && parts[0] === path ? [] : await findMissingParts(parts, read);
  const truncated = log.truncated || missingParts.length > 0;
  const detail =
    missingParts.length > 0
      ? `lacks ${missingParts.join(', ')}, which its metadata.yaml lists, so only the other frames are read: ${frameCount}`
      : `is truncated, so only its whole frames are read: ${frameCount}`;
  const getFramePath = (index: number): string => (index > 0 ? `${path}, frame ${index}` : path);
  return {
    frameCount,
    topics: { depth: selection.depth, color: selection.color ?? null },
    truncated,
    notices: truncated ? [{ code: 'truncated-recording', path, detail }] : [],
    readFrame: (index) =>
      withErrorContext(getFramePath(index), async (): Promise<DecodedFrame> => {
        if (index < cursor.nextIndex) cursor = createCursor();
        const reportedCount = notices.size;
        const frame = await cursor.readFrame(index);
        return { ...frame, path: getFramePath(index), units: 'm', notices: [...notices.values()].slice(reportedCount) };
      }),
    lookupTransform: (targetFrame, sourceFrame, stamp) =>
      withErrorContext(path, () => {
        cursor.readTransforms(targetFrame, sourceFrame, stamp);
        return cursor.assembler.transforms.lookup(targetFrame, sourceFrame, stamp);
      }),
  };
}

/** A position in one topic, which feeds the messages that it passes to an assembler. */
class TopicCursor {
  last: LoggedMessage | undefined;
  private readonly messages: Iterator<LoggedMessage, undefined>;

  constructor(
    private readonly topic: LoggedTopic,
    private readonly push: (topic: string, logged: LoggedMessage) => void,
  ) {
    this.messages = readIntactMessages(topic);
  }

  /** Reads until `isReached` holds for the last message that was read, or the topic ends. */
  advanceUntil(isReached: (last: LoggedMessage) => boolean): void {
    while (!this.last || !isReached(this.last)) {
      const { done, value } = this.messages.next();
      if (done) return;
      this.last = value;
      this.push(this.topic.name, value);
    }
  }
}

/** Reads depth messages in order, and each other topic only as far as the current frame needs. */
class FrameCursor {
  readonly assembler: FrameAssembler;
  nextIndex = 0;
  private readonly depths: Iterator<LoggedMessage | InputError>;
  private readonly companions: TopicCursor[];
  private readonly movingTransforms: TopicCursor[];
  private previousTime: number | undefined;

  constructor(
    topics: Map<string, LoggedTopic>,
    private readonly selection: TopicSelection,
    private readonly getTime: (logged: LoggedMessage) => number,
    options: DecodingOptions,
  ) {
    const { depth, color, depthInfo, colorInfo, transforms } = selection;
    this.assembler = new FrameAssembler(selection, options);
    const push = (topic: string, logged: LoggedMessage): void =>
      this.assembler.push(topic, logged.message, getTime(logged));
    const createCursors = (names: (string | undefined)[]): TopicCursor[] =>
      [...new Set(names)].flatMap((name) => (name ? new TopicCursor(topics.get(name) as LoggedTopic, push) : []));
    this.depths = (topics.get(depth) as LoggedTopic).readMessages();
    this.companions = createCursors([color, depthInfo, colorInfo]);
    this.movingTransforms = createCursors(transforms.filter((name) => !name.endsWith('_static')));
    for (const cursor of createCursors(transforms.filter((name) => name.endsWith('_static'))))
      cursor.advanceUntil(() => false);
  }

  readFrame(index: number): NonNullable<ReturnType<FrameAssembler['takeNewest']>> {
    while (this.nextIndex < index) {
      this.readDepth();
      this.assembler.skipFrames();
    }
    const error = this.readDepth();
    if (error) throw error;
    return this.assembler.takeNewest(true) as ReturnType<FrameCursor['readFrame']>;
  }

  /** Reads `/tf` past `stamp`, and then further while the transform is missing. */
  readTransforms(targetFrame: string, sourceFrame: string, stamp: Stamp, isRigid = false): void {
    const isKnown = (): boolean =>
      this.assembler.transforms.find(targetFrame, sourceFrame, stamp, isRigid) !== undefined;
    if (isRigid && isKnown()) return;
    for (const lead of [MAX_LATENCY, MAX_TRANSFORM_GAP]) {
      for (const cursor of this.movingTransforms)
        cursor.advanceUntil(({ message }) => {
          const [first] = (message as TransformsMessage).transforms;
          return first && convertToSeconds(getStamp(first)) > convertToSeconds(stamp) + lead;
        });
      if (isKnown()) return;
    }
  }

  private readDepth(): InputError | undefined {
    this.nextIndex++;
    const depth: LoggedMessage | InputError = this.depths.next().value;
    if (depth instanceof InputError) return depth;
    const time = this.getTime(depth);
    // Where stamps start again, as in a looped playback, only the recorder's times relate the topics.
    const isRestarted = time < (this.previousTime ?? time) - MAX_LATENCY;
    for (const cursor of this.companions) {
      if (isRestarted) cursor.advanceUntil((last) => last.time >= depth.time);
      cursor.advanceUntil((last) => (this.getTime(last) || last.time - depth.time + time) >= time);
    }
    const color = this.selection.color && this.companions[0].last?.message;
    if (color && this.previousTime === undefined)
      this.readTransforms(getFrameId(color), getFrameId(depth.message), getStamp(depth.message), true);
    this.previousTime = time;
    this.assembler.push(this.selection.depth, depth.message, time);
  }
}

/** The first message of an image or calibration topic, without its pixels. */
function readSample(topic: LoggedTopic): LoggedMessage | undefined {
  const logged = SAMPLED_TYPES.includes(getTypeName(topic.type)) ? readIntactMessages(topic).next().value : undefined;
  return logged && { ...logged, message: { ...logged.message, data: undefined } as Message };
}

function getStampTime({ message }: LoggedMessage): number {
  return convertToSeconds(getStamp(message));
}

/** Whether the two topics' stamps can be compared. A RealSense stamps each sensor by its own clock. */
function hasCommonClock(depth?: LoggedMessage, color?: LoggedMessage): boolean {
  const [depthStamp, colorStamp] = [depth, color].map((sample) => sample && getStampTime(sample));
  if (!depth || !color || depthStamp === undefined || colorStamp === undefined) return depthStamp !== 0;
  const isStamped = depthStamp !== 0 && colorStamp !== 0;
  return isStamped && Math.abs(depthStamp - colorStamp) <= Math.abs(depth.time - color.time) + MAX_LATENCY;
}
