// Runs a tracker on all frames of a recording or of live topics.
import { InputError } from '../../data/errors';
import type { BatchOptions, DatasetInput, LiveFrame, Recording, Tracker } from '../api';
import { type EngineContext, reportProblems } from '../context';
import { isLiveAddress, type TrackOptions } from '../live/api';
import type { TrackReport } from './api';

type Options = TrackOptions & BatchOptions;
type TrackFrame = (frame: LiveFrame) => Promise<TrackReport>;

/** Returns the number of frames that were tracked. A live source ends only by `signal`, with which it rejects. */
export async function trackSource(
  context: EngineContext,
  tracker: Tracker,
  source: DatasetInput | DatasetInput[],
  options: Options,
): Promise<{ frames: number }> {
  const trackFrame: TrackFrame = ({ scan, stamp, frameId, target }) =>
    tracker
      .track(scan, { stamp, frameId, target, signal: options.signal })
      .finally(() => context.scans.release([scan]));
  if (isLiveAddress(source)) return trackLive(context, source, trackFrame, options);
  if (options.publish !== undefined) throw new InputError('Only a live source, ws://…, can publish');
  const recording = await (await import('../recording')).openRecording(context, [source].flat(), options);
  return trackRecording(context, recording, trackFrame, options).finally(recording.close);
}

async function trackLive(
  context: EngineContext,
  url: string,
  trackFrame: TrackFrame,
  options: Options,
): Promise<never> {
  const live = await (await import('../live/live-source')).openLiveSource(context, url, options);
  try {
    for (;;) {
      const report = await trackFrame(await live.read({ signal: options.signal }));
      if (options.publish) await live.publish(report);
      await options.onFrame?.(report);
    }
  } finally {
    await live.close();
  }
}

async function trackRecording(
  context: EngineContext,
  recording: Recording,
  trackFrame: TrackFrame,
  options: Options,
): Promise<{ frames: number }> {
  const { targetFrame, signal } = options;
  const readFrame = async (index: number): Promise<LiveFrame> => {
    const frame = (await recording.hold({ index, signal })) as LiveFrame;
    if (targetFrame === undefined) return frame;
    try {
      if (!frame.stamp || !frame.frameId)
        throw new InputError(`There is no transform to ${targetFrame}, since the frames are not from a ROS recording`);
      const pose = await recording.lookupTransform(targetFrame, frame.frameId, frame.stamp);
      return { ...frame, target: { frameId: targetFrame, pose } };
    } catch (error) {
      context.scans.release([frame.scan]);
      throw error;
    }
  };
  let frames = 0;
  let lastMessage = '';
  for (let index = 0; index < recording.frameCount; index++) {
    const frame = await readFrame(index).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      // Frames that share a cause report it once.
      if (error.message !== lastMessage) reportProblems([error.diagnostic], options);
      lastMessage = error.message;
    });
    if (!frame) continue;
    const report = await trackFrame(frame);
    frames++;
    await options.onFrame?.({ ...report, frame: index });
  }
  return { frames };
}
