import type { Command } from 'commander';
import { InputError } from '../../data/errors';
import { convertColorPixel } from '../../data/frame';
import { getLabelKey } from '../../data/view';
import type { ScanHandle } from '../../engine/api';
import { type LabelOptions, parseLabel } from '../../engine/labels';
import { resolveSettings, type Settings } from '../../methods/settings';
import { parseMethods } from '../../methods/table';
import { createFileStore } from '../../node/gallery-store';
import { addSettingOptions, pickSettings } from '../engine-options';
import { indentLines } from '../format-answers';
import { addExamples } from '../help';
import { getInputs, getSingleInput, readPoseFile, readScans } from '../inputs';
import { addInputOptions, collectValues, createNumberListParser, type InputOptions } from '../options';
import { BATCH_OPTIONS, printNotice, printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface EnrollOptions extends InputOptions, LabelOptions, Partial<Settings> {
  gallery: string;
  method?: string[];
  at?: [x: number, y: number];
  objectPose?: string;
}

export function defineCommand(command: Command): void {
  command
    .argument('[inputs...]', 'clouds, meshes, recordings, tables or directories')
    .requiredOption('--gallery <file>', 'the gallery')
    .option('--object <name>', "the object's name (default: from the table, the directory or the file)")
    .option('--category <name>', "the object's category")
    .option(
      '--at <x,y>',
      "teach the thing at this pixel of an uncut frame's colour image",
      createNumberListParser('320,240'),
    )
    .option('--object-pose <file>', "the object's frame in this view: 16 numbers, row by row, in metres")
    .option(
      '--place <name>',
      "the place that the frames show (default for frames without a mask: their directory's name)",
    )
    .option(
      '--method <method>',
      'store descriptors for this method in place of the default; may be repeated',
      collectValues,
    )
    .action(runEnroll);
  addInputOptions(command);
  addSettingOptions(command, 'objects');
  addSettingOptions(command, 'places');
  addExamples(
    command,
    'enroll my-objects --gallery my.gallery',
    'enroll bracket.stl --units mm --gallery my.gallery',
    'enroll front.pcd back.pcd --object "blue mug" --gallery my.gallery',
    'enroll --color c.png --depth d.png --camera kinect --at 320,240 --object "blue mug" --gallery my.gallery',
    'enroll --color c.png --depth d.png --camera kinect --place kitchen --gallery my.gallery',
  );
}

async function runEnroll(paths: string[], options: EnrollOptions): Promise<void> {
  const { object, category, place, at, method: methods = [] } = options;
  // Bad options, and a gallery that cannot be written, are refused before the files are read.
  const { domain } = parseLabel(options);
  parseMethods(methods);
  resolveSettings(options);
  if (at && (!object || paths.length > 1))
    throw new InputError('--at needs --object, and one frame with --color and --depth, or one recording');
  const inputs = at ? [await getSingleInput(paths[0], options)] : await getInputs(paths, options);
  const objectPose = options.objectPose === undefined ? undefined : await readPoseFile(options.objectPose);
  const store = createFileStore(options.gallery, { create: true });
  await store.assertWritable();
  const {
    views,
    added,
    addedViews = [],
  } = await withEngine(async (engine) => {
    const gallery = await engine.openGallery(store);
    const { scans } = await readScans(gallery, inputs, options, {
      domain,
      scene: at !== undefined,
      skip: 'query',
      enrolling: true,
    });
    if (objectPose && scans.length > 1)
      throw new InputError(`--object-pose is for one view, but there are ${scans.length}`);
    const labelled = scans.map((scan) => ({
      scan,
      object,
      category,
      place,
      at: at && convertColorPixel(at, scan),
      objectPose,
    }));
    if (!object) notifyOfSharedNames(scans);
    return gallery.enroll(labelled, { ...BATCH_OPTIONS, methods, settings: pickSettings(options), detailed: true });
  });
  const labels = addedViews.map((view) =>
    view.domain === 'places' ? `the place ${view.object}` : `${view.category}/${view.object}`,
  );
  printResult(options, { views, added }, [
    `Added ${added} of the ${views} views in ${options.gallery}`,
    ...indentLines([...new Set(labels)]),
  ]);
}

/** A directory names all its meshes alike, which is rarely meant for a directory of parts. */
function notifyOfSharedNames(scans: ScanHandle[]): void {
  const meshes = scans.filter(({ triangleCount }) => triangleCount);
  for (const [{ object }, ...others] of Map.groupBy(meshes, getLabelKey).values()) {
    const advice = 'Give the files by themselves to name each by its file';
    if (others.length > 0) printNotice(`${others.length + 1} meshes are all named "${object}". ${advice}`);
  }
}
