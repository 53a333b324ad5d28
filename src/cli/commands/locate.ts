import type { Command } from 'commander';
import { InputError } from '../../data/errors';
import type { PlaceMethod } from '../../methods/table';
import { addRankingOptions, addSettingOptions, getRankingOptions, type RankingOptions } from '../engine-options';
import { formatPlaceReport } from '../format-answers';
import { addExamples } from '../help';
import { getSingleInput, readScans } from '../inputs';
import { addInputOptions, type InputOptions } from '../options';
import { onProgress, printResult } from '../terminal';
import { withEngine } from '../with-engine';

export function defineCommand(command: Command): void {
  addRankingOptions(
    command.argument('[recording]', 'a bag, an MCAP file or a directory of frames').action(runLocate),
    'places',
  );
  addInputOptions(command);
  addSettingOptions(command, 'places');
  addExamples(command, 'locate --color c.png --depth d.png --camera kinect --gallery my.gallery');
}

async function runLocate(path: string | undefined, options: InputOptions & RankingOptions): Promise<void> {
  if (!path && !options.color && !options.depth)
    throw new InputError('Give a frame with --color and --depth, or a recording');
  const [input, rankOptions] = [await getSingleInput(path, options), getRankingOptions<PlaceMethod>(options, 'places')];
  await withEngine(async (engine) => {
    const gallery = await engine.openGallery(options.gallery, { create: false });
    for (const scan of (await readScans(gallery, [input], options, { domain: 'places' })).scans) {
      const report = await gallery.locate(scan, { ...rankOptions, onProgress });
      printResult(options, report, formatPlaceReport(scan.path as string, report));
    }
  });
}
