import type { Command } from 'commander';
import { extname } from 'pathe';
import { InputError } from '../../data/errors';
import { countPoints } from '../../data/source';
import { CLOUD_ENCODERS } from '../../formats/clouds/encode';
import { isSameFile, saveFile } from '../../node/disk';
import { addExamples } from '../help';
import { getSingleInput, loadSingleInput } from '../inputs';
import { addInputOptions, type InputOptions } from '../options';
import { printResult } from '../terminal';
import { withEngine } from '../with-engine';

export function defineCommand(command: Command): void {
  command
    .argument('[cloud]', 'PCD, PLY, text with a point on each line, or a recording')
    .requiredOption('--out <file>', 'a .pcd or .ply file')
    .action(runConvert);
  addInputOptions(command);
  addExamples(
    command,
    'convert scan.xyz --units mm --out scan.pcd',
    'convert --color c.png --depth d.png --camera kinect --out frame.ply',
    'convert run.bag --frame 30 --out frame.pcd',
  );
}

async function runConvert(path: string | undefined, options: InputOptions & { out: string }): Promise<void> {
  const { out } = options;
  const encode = CLOUD_ENCODERS.get(extname(out).toLowerCase());
  if (!encode) throw new InputError(`should end in ${[...CLOUD_ENCODERS.keys()].join(' or ')}`, { path: out });
  const files = await getSingleInput(path, options);
  if (
    Object.values(files)
      .flat()
      .some((input) => typeof input === 'string' && isSameFile(input, out))
  )
    throw new InputError('is the input too, which would lose its faces and other fields', { path: out });
  const { source, orientation } = await loadSingleInput(files, options);
  const cloud = source.kind === 'cloud' ? source : await withEngine((engine) => engine.getCloud(source));
  await saveFile(out, encode(cloud, orientation));
  const points = countPoints(cloud);
  printResult(options, { points }, [`${points} points written to ${out}`]);
}
