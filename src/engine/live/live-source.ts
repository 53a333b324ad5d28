import { formatDiagnostic, InputError, type Notice, withErrorContext } from '../../data/errors';
import type { Job } from '../../data/job';
import { countPoints } from '../../data/source';
import { readCamera } from '../../formats/cameras/read';
import type { LiveFrame, LiveSource } from '../api';
import { type EngineContext, reportProblems } from '../context';
import { normalizeScans } from '../normalize-scans';
import { copyOptions } from '../options';
import { createView, validateFrameOverrides } from '../scans';
import { isLiveAddress, type LiveOptions } from './api';
import { createDetectionsMessage, DETECTIONS_TYPE } from './detections';
import { FrameSubscriber } from './subscriber';

/** If every frame fails for this long from the first, the cause is taken to be the options and not a late topic. */
const STARTUP_TIMEOUT_MS = 3000;
/** A fault that recurs with every frame is reported once in this time. */
const NOTICE_INTERVAL_MS = 5000;

/** Its waits are not among the engine's pending calls, so closing the engine ends them. */
export async function openLiveSource(context: EngineContext, url: string, options: LiveOptions): Promise<LiveSource> {
  const { topic = [], depthScale, rectified, targetFrame, publish } = options;
  if (!isLiveAddress(url)) throw new InputError('must start with ws:// or wss://', { path: String(url) });
  if (publish !== undefined && !/^(~?\/)?[A-Za-z_]\w*(\/[A-Za-z_]\w*)*$/.test(publish))
    throw new InputError(`publish must be a ROS topic's name, such as /detections, not "${publish}"`);
  validateFrameOverrides({ depthScale, rectified });
  const camera = options.camera === undefined ? undefined : await readCamera(options.camera, context.host.readFile);

  const noticeTimes = new Map<string, number>();
  const notify = (notice: Notice): void => {
    if (performance.now() - (noticeTimes.get(notice.code) ?? -Infinity) < NOTICE_INTERVAL_MS) return;
    noticeTimes.set(notice.code, performance.now());
    context.notify(notice);
  };
  const subscriber = new FrameSubscriber(url, notify);
  const closing = new AbortController();
  const dispose = (): void => {
    context.disposers.delete(dispose);
    subscriber.bridge.close();
    closing.abort(new Error('The live source is closed'));
  };
  const combineSignals = ({ signal }: Job): AbortSignal =>
    AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  context.disposers.add(dispose);
  if (publish) subscriber.bridge.register({ op: 'advertise', topic: publish, type: DETECTIONS_TYPE });
  try {
    const decoding = { camera, depthScale, rectified };
    await withErrorContext(url, () => subscriber.subscribe([topic].flat(), decoding, combineSignals(options)));
  } catch (error) {
    dispose();
    throw error;
  }

  const readFrame = async (signal: AbortSignal): Promise<LiveFrame> => {
    const { source, stamp, frameId } = await subscriber.readNewest(signal);
    if (countPoints(source) === 0) throw new InputError('sent a frame without depth readings', { code: 'empty-frame' });
    const pose = targetFrame && stamp && (await subscriber.lookupTransform(targetFrame, frameId ?? '', stamp, signal));
    const view = createView(source.kind === 'cloud' ? { ...source, units: 'm' } : source, 'objects', url);
    const { scans, problems } = await context.call({ signal }, (job) =>
      normalizeScans(context, [view], { ...job, scene: true }),
    );
    reportProblems(problems, {});
    return {
      scan: context.scans.hold(scans[0]),
      stamp,
      frameId,
      ...(pose && { target: { frameId: targetFrame, pose } }),
    };
  };

  let deadline: number | undefined;
  return {
    async read(given) {
      const signal = combineSignals(copyOptions(given));
      for (;;) {
        try {
          const frame = await withErrorContext(url, () => readFrame(signal));
          deadline = Infinity;
          return frame;
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          // A sensor may give empty frames for as long as it is covered.
          if (error.diagnostic.code !== 'empty-frame') deadline ??= performance.now() + STARTUP_TIMEOUT_MS;
          if (performance.now() > (deadline ?? Infinity)) throw error;
          notify({
            code: 'skipped-frame',
            detail: `Skipped a frame. ${formatDiagnostic(error.diagnostic, () => undefined)}`,
          });
        }
      }
    },
    async publish(report) {
      if (!publish)
        throw new InputError('The live source was opened without a topic to publish on', { option: 'publish' });
      const msg = createDetectionsMessage(report, subscriber.rosVersion);
      subscriber.bridge.send({ op: 'publish', topic: publish, msg });
    },
    close: async () => dispose(),
  };
}
