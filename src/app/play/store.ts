import { create } from 'zustand';
import { shallow } from 'zustand/shallow';
import type { Cloud } from '../../data/cloud';
import type { InputErrors } from '../../data/errors';
import type { Domain } from '../../data/view';
import { CAMERA_PRESETS } from '../../formats/cameras/presets';
import type { DroppedFile } from '../shell/files';
import { runTask } from '../store/engine';
import { getQueryConfig, type QueryConfig } from '../store/query-config';
import { reportInputErrors } from '../store/readings';
import { getState, setState } from '../store/state';
import { type FrameMode, type FrameResult, recognizeFrame } from './frames';
import { type FrameSource, type Origin, openSource } from './sources';
import { TrackingSession } from './tracking';

/** No frame is skipped, so a sequence plays as fast as it is recognised, up to a Kinect's rate. */
const MIN_FRAME_INTERVAL_MS = 1000 / 30;
const RATE_WINDOW_FRAME_COUNT = 15;

export interface ShownFrame extends FrameMode {
  position: number;
  /** Missing if the frame could not be read. */
  result?: FrameResult;
  config: QueryConfig;
}

export interface Player extends FrameMode {
  origin: Origin;
  source: FrameSource;
  session: TrackingSession;
  /** The requested frame. It is displayed once it has been recognised. */
  position: number;
  playing: boolean;
  /** The recognition of the requested frame was cancelled, or failed. */
  isInterrupted?: boolean;
  shown?: ShownFrame;
  /** The first cloud that was shown, which the 3D view stays turned to. */
  anchor?: Cloud;
  /** Frames a second, when it last played. */
  rate?: number;
}

export const usePlayers = create<Partial<Record<Domain, Player>>>(() => ({}));

const controllers: Partial<Record<Domain, AbortController>> = {};

export async function playFiles(files: DroppedFile[]): Promise<void> {
  const { domain } = getState();
  setState({ tab: 'play', problems: [] });
  await openRecording({ files, domain, scene: true, streaming: true, chronological: true });
}

export function playSimulated(): Promise<void> {
  return openRecording({ domain: getState().domain, simulated: true });
}

export function playLive(address: string): Promise<void> {
  setState({ problems: [] });
  return openRecording({ domain: getState().domain, address });
}

async function openRecording(origin: Origin, position = 0): Promise<void> {
  const { domain } = origin;
  const opened = await runTask((job) => openSource(origin, job));
  if (!opened) return;
  reportErrors(origin, opened, position);
  const { source } = opened;
  if (!source) return;
  closePlayer(domain);
  const mode = { showCloud: false, isTracking: true };
  const player: Player = { origin, source, session: new TrackingSession(), position, playing: false, ...mode };
  usePlayers.setState({ [domain]: player });
  controlPlayer(domain, { playing: getState().tab === 'play' && getState().domain === domain });
}

export function closePlayer(domain: Domain): void {
  const player = usePlayers.getState()[domain];
  controllers[domain]?.abort();
  delete controllers[domain];
  usePlayers.setState({ [domain]: undefined });
  player?.session.reset();
  void player?.source.close();
}

/** Updates the player, then its displayed frame. */
export function controlPlayer(domain: Domain, change: Partial<Player> = {}): void {
  updatePlayer(domain, { isInterrupted: false, ...change });
  if (controllers[domain]) return;
  const controller = new AbortController();
  controllers[domain] = controller;
  void runPlayer(domain, controller).finally(() => controllers[domain] === controller && delete controllers[domain]);
}

function updatePlayer(domain: Domain, change: Partial<Player>): void {
  usePlayers.setState(({ [domain]: player }) => ({ [domain]: player && { ...player, ...change } }));
}

/** One frame is processed at a time, so seeking skips to the slider's current value. */
async function runPlayer(domain: Domain, controller: AbortController): Promise<void> {
  let times: number[] = [];
  let due = performance.now();
  while (!controller.signal.aborted) {
    const player = usePlayers.getState()[domain];
    const config = getQueryConfig(domain);
    if (!player || (domain === 'places' && config.gallery.length === 0)) return;
    const { position, playing, shown, showCloud, isTracking, source } = player;
    const isSameMode = shown?.showCloud === showCloud && shown.isTracking === isTracking;
    if (!isSameMode || shown.position !== position || !shallow(shown.config, config)) {
      if (!(await showFrame(player, config, controller))) return;
      const running = playing && usePlayers.getState()[domain]?.playing;
      times = running ? [...times.slice(-RATE_WINDOW_FRAME_COUNT), performance.now()] : [];
      if (times.length > 1)
        updatePlayer(domain, { rate: (1000 * (times.length - 1)) / (performance.now() - times[0]) });
      due = Math.max(due + MIN_FRAME_INTERVAL_MS, performance.now());
      if (running) await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    } else if (playing && position + 1 < source.frameCount) updatePlayer(domain, { position: position + 1 });
    else return updatePlayer(domain, { playing: false });
  }
}

/** False if it was cancelled or failed. A question about a frame pauses, and its answer holds for all the frames. */
async function showFrame(player: Player, config: QueryConfig, controller: AbortController): Promise<boolean> {
  const { origin, source, position, showCloud, isTracking } = player;
  const played = await runTask((job) => recognizeFrame(player, config, job), controller);
  const now = usePlayers.getState()[origin.domain];
  if (now?.source !== source) return false;
  if (!played || played.questions.length > 0) updatePlayer(origin.domain, { playing: false, isInterrupted: !played });
  if (!played) return false;
  // A pause keeps the frame displayed, though the next was under way.
  if (now.position !== position && now.position === now.shown?.position) return true;
  const { result } = played;
  const anchor = player.anchor ?? result?.cloud;
  updatePlayer(origin.domain, { shown: { position, result, config, showCloud, isTracking }, anchor });
  reportErrors(origin, played, position);
  return true;
}

/** The answer to a question opens the recording again, at `position`. */
function reportErrors(origin: Origin, { problems, questions }: InputErrors, position: number): void {
  reportInputErrors({ problems, questions, cameras: [...CAMERA_PRESETS.keys()] }, async (answer) => {
    if ('simulated' in origin) return;
    // The depth topic and the colour topic may each need an answer.
    const topic = [origin.overrides?.topic ?? [], answer.topic ?? []].flat();
    await openRecording({ ...origin, overrides: { ...origin.overrides, ...answer, topic } }, position);
  });
}
