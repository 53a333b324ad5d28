import type { Notice } from '../../data/errors';
import { computeQuantile } from '../../data/lists';
import { convertToSeconds, type StampedSource } from '../../data/stamp';
import { type DecodingOptions, decodeFrame, type FrameMessages } from './decode-frame';
import { getFrameId, getStamp, type Message, type TransformsMessage } from './messages';
import type { TopicSelection } from './topics';
import { TransformBuffer } from './transforms';

/**
 * In seconds. Colour is paired with depth within half a frame interval, and so always unless an image was dropped. The
 * limits are one interval at 25 Hz, and one at the slowest rate of a RealSense.
 */
const PAIRING_TOLERANCE = { min: 0.04, max: 1 / 6 };
/** Half an interval, and a margin for jitter. */
const PAIRING_FRACTION = 0.6;
/** In seconds. How long a live depth image waits for its colour image and calibration. */
const TIMEOUT = 1;
const MAX_QUEUE_LENGTH = 32;
const INTERVAL_SAMPLE_COUNT = 5;

/** The most recent messages of one topic. */
class MessageQueue {
  entries: { message: Message; time: number }[] = [];
  private intervals: number[] = [];
  private lastTime = Number.NaN;

  add(message: Message, time: number): void {
    if (time < this.lastTime - TIMEOUT) this.entries = [];
    if (time > this.lastTime) this.intervals = [...this.intervals, time - this.lastTime].slice(-INTERVAL_SAMPLE_COUNT);
    this.lastTime = time;
    this.entries = [...this.entries, { message, time }].slice(-MAX_QUEUE_LENGTH);
  }

  /** The median of the recent intervals, in seconds. */
  getInterval(): number | undefined {
    return this.intervals.length > 0 ? computeQuantile(this.intervals, 0.49) : undefined;
  }

  /** The index of the entry nearest to `time`, the later of two, or −1 if there is none. */
  findNearest(time: number): number {
    const differences = this.entries.map((entry) => Math.abs(entry.time - time));
    return differences.lastIndexOf(Math.min(...differences));
  }
}

/** Pairs the messages of a recording or of a live connection into frames. Pixels are decoded only when a frame is taken. */
export class FrameAssembler {
  readonly transforms = new TransformBuffer();
  private readonly depths = new MessageQueue();
  private readonly colors = new MessageQueue();
  private readonly infos = new Map<string | undefined, Message>();
  private readonly reportedCodes = new Set<string>();
  /** What a frame waited for did not arrive, so later frames do not wait until it does. */
  private hasTimedOut = false;

  constructor(
    private readonly topics: TopicSelection,
    private readonly options: DecodingOptions = {},
  ) {}

  /** Messages are paired by `time`, in seconds. Those of other topics than the selected ones are ignored. */
  push(topic: string, message: Message, time = convertToSeconds(getStamp(message))): void {
    const { depth, color, depthInfo, colorInfo, transforms } = this.topics;
    if (topic === depth) this.depths.add(message, time);
    else if (topic === color) this.colors.add(message, time);
    else if (topic === depthInfo || topic === colorInfo) this.infos.set(topic, message);
    else if (transforms.includes(topic)) this.transforms.add(message as TransformsMessage, /_static$/.test(topic));
  }

  /**
   * Decodes the newest depth message whose colour image and calibration have arrived, and drops the older ones. With
   * `isFinal`, no more is expected for the newest.
   */
  takeNewest(isFinal = false): Promise<StampedSource> | undefined {
    const { entries } = this.depths;
    if (entries.length === 0) return undefined;
    const completeIndex = entries.findLastIndex(({ message, time }) => this.isComplete(message, time));
    const isOverdue =
      entries.length === MAX_QUEUE_LENGTH || entries[entries.length - 1].time - entries[0].time >= TIMEOUT;
    const lastColorTime = this.colors.entries.at(-1)?.time ?? Number.NEGATIVE_INFINITY;
    const isColorLate = entries[0].time - lastColorTime >= TIMEOUT;
    this.hasTimedOut =
      completeIndex < 0 && (isOverdue || (this.hasTimedOut && (isColorLate || !this.isCalibrated(entries[0].message))));
    const index = isFinal || this.hasTimedOut ? entries.length - 1 : completeIndex;
    if (index < 0) return undefined;
    const [{ message, time }] = entries.splice(0, index + 1).slice(-1);
    return decodeFrame(this.collectMessages(message, time), this.topics, {
      ...this.options,
      onNotice: (notice) => this.notifyOnce(notice),
    });
  }

  /** Drops the queued depth messages, and the colour images that only they could use. */
  skipFrames(): void {
    const last = this.depths.entries.splice(0).at(-1);
    if (last) this.colors.entries.splice(0, this.colors.findNearest(last.time));
  }

  private collectMessages(depth: Message, time: number): FrameMessages {
    this.colors.entries.splice(0, this.colors.findNearest(time));
    const [color] = this.colors.entries;
    const interval = this.colors.getInterval() ?? this.depths.getInterval() ?? Number.POSITIVE_INFINITY;
    const tolerance = Math.min(PAIRING_TOLERANCE.max, Math.max(PAIRING_TOLERANCE.min, PAIRING_FRACTION * interval));
    return {
      depth,
      color: color?.message,
      isColorCurrent: color && Math.abs(color.time - time) <= tolerance,
      depthInfo: this.infos.get(this.topics.depthInfo),
      colorInfo: this.infos.get(this.topics.colorInfo),
      depthToColor: color && this.findExtrinsics(depth, color.message),
    };
  }

  /** Whether no later message can improve the frame. */
  private isComplete(depth: Message, time: number): boolean {
    const lastColorTime = this.colors.entries.at(-1)?.time ?? Number.NEGATIVE_INFINITY;
    const hasNearestColor = lastColorTime >= time - (this.colors.getInterval() ?? PAIRING_TOLERANCE.min) / 2;
    return (!this.topics.color || hasNearestColor) && this.isCalibrated(depth);
  }

  private isCalibrated(depth: Message): boolean {
    const { depthInfo, colorInfo, transforms } = this.topics;
    const color = this.colors.entries.at(-1)?.message;
    const hasInfos = this.options.camera || [depthInfo, colorInfo].every((topic) => !topic || this.infos.has(topic));
    return Boolean(hasInfos && (!color || transforms.length === 0 || this.findExtrinsics(depth, color)));
  }

  private findExtrinsics(depth: Message, color: Message): FrameMessages['depthToColor'] {
    return this.transforms.find(getFrameId(color), getFrameId(depth), getStamp(depth), true);
  }

  private notifyOnce(notice: Notice): void {
    if (!this.reportedCodes.has(notice.code)) this.options.onNotice?.(notice);
    this.reportedCodes.add(notice.code);
  }
}
