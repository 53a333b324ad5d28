import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../data/errors';
import { isLiveAddress, type TrackOptions } from '../../engine/live/api';
import { formatTrackReport } from '../format-answers';
import { addExamples } from '../help';
import { formatLine } from '../json-lines';
import { addCommonOptions, collectValues } from '../options';
import { BATCH_OPTIONS, printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface TrackCommandOptions extends TrackOptions {
  gallery: string;
  json?: boolean;
  object?: string[];
}

export function defineCommand(command: Command): void {
  command
    .argument('<source>', 'a recording, a directory of frames, or the ws:// address of a rosbridge server')
    .requiredOption('--gallery <file>', 'the gallery')
    .option(
      '--topic <name>',
      'the depth, cloud or colour topic, where there are several; may be repeated',
      collectValues,
    )
    .option('--target-frame <name>', 'give results in this frame of reference, by /tf at each stamp')
    .option('--publish <topic>', 'publish a vision_msgs/Detection3DArray for each live frame')
    .option('--object <name>', 'track only this object; may be repeated', collectValues)
    .option(
      '--search-interval <seconds>',
      'the longest time between searches for new objects (default: 0.75)',
      parseSeconds,
    )
    .action(runTrack);
  addCommonOptions(command, 'print one line of JSON for each frame');
  addExamples(
    command,
    'track run.mcap --gallery my.gallery --json',
    'track frames/ --gallery my.gallery --camera kinect',
    'track ws://robot:9090 --gallery my.gallery --target-frame base_link --publish /detections',
  );
}

function parseSeconds(text: string): number {
  if (!(text.trim() && Number(text) >= 0)) throw new InvalidArgumentError('It must be 0 or more seconds.');
  return Number(text);
}

async function runTrack(
  source: string,
  { gallery: path, json, object, ...options }: TrackCommandOptions,
): Promise<void> {
  const stopping = new AbortController();
  // A reader that closes the output needs no more frames, and a signal is how a live source ends.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => stopping.abort(error.code === 'EPIPE' ? null : error));
  if (isLiveAddress(source)) for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort(null));
  await withEngine(async (engine) => {
    const gallery = await engine.openGallery(path, { create: false });
    if ((await gallery.listViews()).views.length === 0) throw new InputError('holds no objects or places', { path });
    await gallery.track(source, {
      ...options,
      objects: object,
      signal: stopping.signal,
      onProblem: BATCH_OPTIONS.onProblem,
      onFrame: (report) =>
        json ? process.stdout.write(formatLine(report)) : printResult({}, report, formatTrackReport(report)),
    });
  }).catch((error) => {
    if (stopping.signal.reason !== null) throw error;
  });
}
