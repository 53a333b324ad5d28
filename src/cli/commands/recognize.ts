import type { Command } from 'commander';
import type { ObjectMethod } from '../../methods/table';
import type { ObjectReport } from '../../report/answers';
import { addRankingOptions, addSettingOptions, getRankingOptions, type RankingOptions } from '../engine-options';
import { formatObjectReport } from '../format-answers';
import { addExamples } from '../help';
import { getInputs, readScans } from '../inputs';
import { addInputOptions, type InputOptions } from '../options';
import { BATCH_OPTIONS, printResult } from '../terminal';
import { withEngine } from '../with-engine';

export function defineCommand(command: Command): void {
  addRankingOptions(
    command.argument('[inputs...]', 'clouds, recordings, tables or directories').action(runRecognize),
    'objects',
  );
  addInputOptions(command);
  addSettingOptions(command, 'objects');
  addExamples(
    command,
    'recognize a.pcd b.ply --gallery my.gallery',
    'recognize --color c.png --depth d.png --mask m.png --camera kinect --gallery my.gallery',
    'recognize queries --gallery my.gallery --method pfhrgb:d7 --top 3 --json',
  );
}

async function runRecognize(paths: string[], options: InputOptions & RankingOptions): Promise<void> {
  const rankOptions = { ...getRankingOptions<ObjectMethod>(options, 'objects'), ...BATCH_OPTIONS };
  const results = await withEngine(async (engine) => {
    const gallery = await engine.openGallery(options.gallery, { create: false });
    const { scans } = await readScans(gallery, await getInputs(paths, options), options, { skip: 'gallery' });
    const reports: (ObjectReport | null)[] = scans.length > 0 ? await gallery.recognize(scans, rankOptions) : [];
    return reports.flatMap((report, index) => (report ? { file: scans[index].path as string, ...report } : []));
  });
  printResult(
    options,
    { results },
    results.flatMap((result) => formatObjectReport(result.file, result)),
  );
}
