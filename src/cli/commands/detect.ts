import type { Command } from 'commander';
import type { DetectOptions } from '../../engine/api';
import { formatSceneReport } from '../format-answers';
import { addExamples } from '../help';
import { getSingleInput, readScans } from '../inputs';
import { addInputOptions, collectValues, createNumberListParser, type InputOptions } from '../options';
import { onProgress, printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface DetectCommandOptions extends InputOptions, Pick<DetectOptions, 'object' | 'crop' | 'labels' | 'picture'> {
  gallery: string;
}

export function defineCommand(command: Command): void {
  command
    .argument('[cloud]', 'a scene: a cloud, or a recording')
    .requiredOption('--gallery <file>', 'the gallery')
    .option('--object <name>', 'look only for this object; may be repeated', collectValues)
    .option(
      '--crop <x0,y0,z0,x1,y1,z1>',
      'look only inside this box, in metres',
      createNumberListParser('-0.3,-0.2,0.5,0.3,0.2,1'),
    )
    .option('--labels <file>', "write a PNG of each pixel's thing: its number in the answer, or 0")
    .option('--picture <file>', 'write a PNG of the frame with its things marked')
    .action(runDetect);
  addInputOptions(command);
  addExamples(
    command,
    'detect table.pcd --gallery my.gallery',
    'detect --color c.png --depth d.png --camera kinect --gallery my.gallery --json',
    'detect --color c.png --depth d.png --gallery my.gallery --object "blue mug" --picture found.png',
  );
}

async function runDetect(path: string | undefined, options: DetectCommandOptions): Promise<void> {
  const { object, crop, labels, picture } = options;
  const input = await getSingleInput(path, options);
  await withEngine(async (engine) => {
    const gallery = await engine.openGallery(options.gallery, { create: false });
    for (const scan of (await readScans(gallery, [input], options, { domain: 'objects', scene: true })).scans) {
      const report = await gallery.detect(scan, { object, crop, labels, picture, onProgress });
      printResult(options, report, formatSceneReport(report));
    }
  });
}
