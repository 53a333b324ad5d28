// The newest frame of a camera's topics.
import { InputError, type Notice } from '../../data/errors';
import type { Pose } from '../../data/pose';
import type { Stamp, StampedSource } from '../../data/stamp';
import { FrameAssembler } from '../../formats/ros/assembler';
import type { DecodingOptions } from '../../formats/ros/decode-frame';
import type { Message } from '../../formats/ros/messages';
import { listSelectedTopics, selectTopics, type Topic } from '../../formats/ros/topics';
import { createSubscription, inferTopic, listConventionalTopics, listTopics } from './discovery';
import { Rosbridge } from './rosbridge';

/** How long a frame waits for the transforms at its stamp, which may be published after it. */
const TRANSFORM_TIMEOUT_MS = 500;
/** After this long without a first frame, the user is told what is awaited. */
const NOTICE_DELAY_MS = 3000;
/** At most so many turns of the event loop receive a backlog of messages before a frame is chosen. */
const MAX_DRAIN_TURNS = 20;

export class FrameSubscriber {
  readonly bridge: Rosbridge;
  /** As the stamps of the received messages are spelled. */
  rosVersion: 1 | 2 = 2;
  private assembler: FrameAssembler | undefined;
  /** The latest message of each topic, until the topics are selected. */
  private readonly samples = new Map<string, Message>();
  private readonly listeners = new Set<() => void>();
  private messageCount = 0;

  constructor(
    private readonly url: string,
    private readonly onNotice: (notice: Notice) => void,
  ) {
    this.bridge = new Rosbridge(url, { onNotice, onMessage: (topic, message) => this.receive(topic, message) });
  }

  /** Connects, and subscribes to the topics of frames. It waits for a message on each of `requested`. */
  async subscribe(requested: string[], options: DecodingOptions, signal: AbortSignal): Promise<void> {
    await this.bridge.connect();
    const names = [...new Set(requested.map((name) => name.replace(/^\/?/, '/')))];
    const listed = await listTopics(this.bridge);
    if (!listed && names.length === 0)
      throw new InputError('cannot list its topics, since its rosapi node does not answer', { option: 'topic' });
    // This refuses a misspelt name at once.
    if (listed) for (const name of names) this.assertListed(listed, name);
    for (const name of names)
      this.bridge.register(createSubscription({ name, type: listed?.find((topic) => topic.name === name)?.type }));
    await this.waitFor(() => names.every((name) => this.samples.has(name)) || undefined, signal, names.join(', '));

    const sampled = names.map((name) => inferTopic(name, this.samples.get(name) as Message));
    const others = Map.groupBy(listed ?? listConventionalTopics(sampled), ({ name }) => name)
      .values()
      .flatMap(([topic]) => (names.includes(topic.name) ? [] : [topic]))
      .toArray();
    const selection = selectTopics([...sampled, ...others], names);
    const selected = listSelectedTopics(selection);
    for (const topic of others.filter(({ name }) => selected.includes(name)))
      this.bridge.register(createSubscription(topic));
    this.assembler = new FrameAssembler(selection, { ...options, onNotice: this.onNotice });
    for (const [topic, message] of this.samples) this.assembler.push(topic, message);
    this.samples.clear();
  }

  /** Waits for a frame that has not been read. Older ones are dropped. */
  async readNewest(signal: AbortSignal): Promise<StampedSource> {
    for (let turn = 0, count = -1; turn < MAX_DRAIN_TURNS && count !== this.messageCount; turn++) {
      count = this.messageCount;
      await new Promise((resolve) => setTimeout(resolve));
    }
    return this.waitFor(() => this.assembler?.takeNewest(), signal, 'a depth image with its colour and calibration');
  }

  async lookupTransform(targetFrame: string, sourceFrame: string, stamp: Stamp, signal: AbortSignal): Promise<Pose> {
    const { transforms } = this.assembler as FrameAssembler;
    const limit = AbortSignal.any([signal, AbortSignal.timeout(TRANSFORM_TIMEOUT_MS)]);
    await this.waitFor(() => transforms.find(targetFrame, sourceFrame, stamp), limit).catch(() =>
      signal.throwIfAborted(),
    );
    return transforms.lookup(targetFrame, sourceFrame, stamp);
  }

  private assertListed(listed: Topic[], name: string): void {
    if (listed.some((topic) => topic.name === name)) return;
    const names = listed.filter(({ type }) => /(Image|PointCloud2)$/.test(type)).map((topic) => topic.name);
    throw new InputError(`has no topic ${name}. Its image and cloud topics are: ${names.join(', ') || 'none'}`);
  }

  private receive(topic: string, message: Message): void {
    if (message.header) this.rosVersion = 'secs' in message.header.stamp ? 1 : 2;
    if (this.assembler) this.assembler.push(topic, message);
    else this.samples.set(topic, message);
    this.messageCount++;
    for (const listener of this.listeners) listener();
  }

  /** Calls `poll` now and after each message, until it gives a value. `subject` names what is awaited, for a notice. */
  private async waitFor<T>(poll: () => T | undefined, signal: AbortSignal, subject?: string): Promise<Awaited<T>> {
    const notify = (): void => this.onNotice({ code: 'waiting', path: this.url, detail: `Waiting for ${subject}` });
    const timer = subject ? setTimeout(notify, NOTICE_DELAY_MS) : undefined;
    try {
      for (;;) {
        signal.throwIfAborted();
        const value = poll();
        if (value !== undefined) return await value;
        const { promise, resolve } = Promise.withResolvers<void>();
        const wake = (): void => resolve();
        this.listeners.add(wake);
        signal.addEventListener('abort', wake);
        await promise;
        this.listeners.delete(wake);
        signal.removeEventListener('abort', wake);
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
