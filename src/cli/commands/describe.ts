import { type Command, Option } from 'commander';
import { join } from 'pathe';
import { InputError } from '../../data/errors';
import { DESCRIPTOR_NAMES, type DescriptorName } from '../../features/descriptors';
import { getMainPath } from '../../formats/datasets/entry';
import { parseFile } from '../../formats/datasets/read';
import { encodeNpy, parseNpy } from '../../formats/npy';
import type { Settings } from '../../methods/settings';
import { readFromDisk, saveFile } from '../../node/disk';
import { addSettingOptions, pickSettings } from '../engine-options';
import { addExamples } from '../help';
import { getSingleInput, loadSingleInput } from '../inputs';
import { addInputOptions, type InputOptions } from '../options';
import { printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface DescribeOptions extends InputOptions, Partial<Settings> {
  descriptor: DescriptorName;
  out: string;
  keypoints?: string;
  normals?: string;
}

export function defineCommand(command: Command): void {
  command
    .argument('[cloud]', 'in metres, unless --units says otherwise')
    .requiredOption('--out <directory>', 'where to write them')
    .addOption(
      new Option('--descriptor <name>', 'the descriptor').choices(DESCRIPTOR_NAMES).default(DESCRIPTOR_NAMES[0]),
    )
    .option('--keypoints <file>', 'a .npy of point indices, in place of Harris3D')
    .option('--normals <file>', 'a .npy with a row for each point, in place of estimated normals')
    .action(runDescribe);
  addInputOptions(command);
  addSettingOptions(command, 'objects');
  addExamples(command, 'describe mug.pcd --descriptor shotcolor --out features');
}

async function runDescribe(path: string | undefined, options: DescribeOptions): Promise<void> {
  const { descriptor, out } = options;
  const files = await getSingleInput(path, options);
  const { source } = await loadSingleInput(files, options);
  const name = 'depth' in files ? files.depth : getMainPath({ files });
  const given = {
    keypoints: options.keypoints ? await readColumns(options.keypoints, 1) : undefined,
    normals: options.normals ? await readColumns(options.normals, 3) : undefined,
  };
  const { normals, keypoints, keypointIndices, descriptors, descriptorLength } = await withEngine((engine) =>
    engine.describe({ ...source, file: name }, { descriptor, settings: pickSettings(options), ...given }),
  );

  const count = keypointIndices.length;
  const outputs = {
    normals: encodeNpy(normals, [normals.length / 3, 3]),
    keypoints: encodeNpy(keypoints, [count, 3]),
    'keypoint-indices': encodeNpy(Int32Array.from(keypointIndices), [count]),
    descriptors: encodeNpy(descriptors, [count, descriptorLength]),
  };
  for (const [name, bytes] of Object.entries(outputs)) await saveFile(join(out, `${name}.npy`), bytes);
  printResult(options, { keypoints: count }, [`${count} keypoints described in ${out}`]);
}

function readColumns(path: string, columns: number): Promise<Float64Array> {
  return parseFile(path, readFromDisk, (bytes) => {
    const { shape, values } = parseNpy(bytes);
    if ((shape[1] ?? 1) !== columns) throw new InputError(`has ${shape[1] ?? 1} values in a row, not ${columns}`);
    return values;
  });
}
