import { type Command, InvalidArgumentError, Option } from 'commander';
import { UNITS } from '../data/cloud';
import { CAMERA_PRESETS } from '../formats/cameras/presets';
import type { Overrides } from '../formats/datasets/entry';

export interface InputOptions extends Overrides {
  json?: boolean;
  color?: string;
  depth?: string;
  mask?: string;
  topic?: string[];
}

export function addCommonOptions(command: Command, jsonHelp = 'print one JSON document'): Command {
  return command
    .option('--json', jsonHelp)
    .addOption(
      new Option('--units <units>', 'the units of clouds and meshes, in place of those inferred').choices(
        Object.keys(UNITS),
      ),
    )
    .option('--camera <file>', `the camera of frames: a file, or one of ${[...CAMERA_PRESETS.keys()].join(', ')}`)
    .option('--depth-scale <n>', "depth units in a metre, in place of the camera's", parseDepthScale)
    .option('--rectified', 'the images are rectified, where the camera file allows both readings')
    .option('--no-rectified', "they are raw, with the lens's distortion");
}

/** The common options, and those that give a frame. */
export function addInputOptions(command: Command): void {
  addCommonOptions(command)
    .optionsGroup('A frame:')
    .option('--color <file>', 'its colour image, if it has one: PNG, JPEG, TIFF, PPM or NPY')
    .option('--depth <file>', 'its depth image: a 16-bit PNG or PGM, a TIFF or a .npy')
    .option('--mask <file>', 'an image that is black outside the object')
    .optionsGroup('A recording:')
    .option('--topic <name>', 'its depth, cloud or colour topic, where it has several; may be repeated', collectValues)
    .option('--frame <index>', 'the frame to read, from 0 (default: the first)', parseIndex);
}

export function collectValues(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(text);
}

function parseIndex(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 0.');
  return Number(text);
}

/** A parser of as many comma-separated numbers as `example` has. */
export function createNumberListParser(example: string): (text: string) => number[] {
  const count = example.split(',').length;
  return (text) => {
    const numbers = text.split(',').map((field) => Number(field.trim() || Number.NaN));
    if (numbers.length === count && numbers.every(Number.isFinite)) return numbers;
    throw new InvalidArgumentError(`It must be ${count} numbers with commas between them, such as ${example}.`);
  };
}

function parseDepthScale(text: string): number {
  if (!(Number(text) >= 1 && Number.isFinite(Number(text))))
    throw new InvalidArgumentError('It must be a number of units in a metre, such as 1000.');
  return Number(text);
}
