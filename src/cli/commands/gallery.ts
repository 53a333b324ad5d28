import type { Command } from 'commander';
import { InputError } from '../../data/errors';
import { getLabelPath } from '../../data/view';
import { normalizeLabel } from '../../formats/datasets/names';
import { changeSettings, relabelViews, removeViews, type ViewSelector } from '../../gallery/edits';
import { listLabels, selectByLabel } from '../../gallery/selection';
import type { Settings } from '../../methods/settings';
import { createFileStore, importGalleryFile } from '../../node/gallery-store';
import { addSettingOptions } from '../engine-options';
import { addExamples } from '../help';
import { formatTable, printNotice, printResult, reportProblems } from '../terminal';

interface GalleryOptions {
  gallery: string;
  json?: boolean;
}

interface SelectOptions extends GalleryOptions {
  view?: string;
}

const LABEL_HELP = 'an object or place, as NAME, or as objects/CATEGORY/NAME or places/NAME where names repeat';

export function defineCommand(group: Command): void {
  const addCommand = (name: string, description: string): Command =>
    group
      .command(name)
      .description(description)
      .requiredOption('--gallery <file>', 'the gallery')
      .option('--json', 'print one JSON document');

  addCommand('list', "list a gallery's objects, places and settings")
    .option('--views', 'a row for each view')
    .action(listGallery);
  addCommand('rename', 'give an object or place, or one of its views, another label')
    .argument('<label>', LABEL_HELP)
    .argument('[name]', 'the new name')
    .option('--category <name>', 'the new category')
    .option('--view <name>', 'only the view of this name')
    .action(renameLabel);
  addCommand('remove', 'remove an object or place, or one of its views')
    .argument('<label>', LABEL_HELP)
    .option('--view <name>', 'only the view of this name')
    .action(removeLabel);
  addCommand('merge', "add other galleries' views, or a damaged gallery's intact views")
    .argument('<others...>', 'gallery files')
    .action(mergeGalleries);
  const settings = addCommand('settings', 'change the settings that commands use with this gallery')
    .option('--reset', 'return the settings that are not given to their defaults')
    .action(changeGallerySettings);
  for (const domain of ['objects', 'places'] as const) addSettingOptions(settings, domain);
  addExamples(
    group,
    'gallery list --gallery my.gallery',
    'gallery rename mug "blue mug" --gallery my.gallery',
    'gallery merge theirs.gallery --gallery my.gallery',
  );
}

async function listGallery(options: GalleryOptions & { views?: boolean }): Promise<void> {
  const store = createFileStore(options.gallery);
  const { views, settings } = await store.listViews();
  const labels = listLabels(views);
  const rows = labels.flatMap(({ domain, name, category, views, meshes = [] }) =>
    (options.views ? views : [String(views.length)]).map((lastCell) =>
      domain === 'places'
        ? ['place', name, '', lastCell]
        : [
            (options.views ? meshes.some(({ view }) => view === lastCell) : meshes[0]) ? 'mesh' : 'object',
            name,
            category,
            lastCell,
          ],
    ),
  );
  printResult(options, { version: await store.getFormatVersion(), views: views.length, labels, settings }, [
    ...formatTable([['kind', 'name', 'category', options.views ? 'view' : 'views'], ...rows]),
    ...Object.entries(settings).map(([name, value]) => `Setting ${name}: ${value}`),
  ]);
}

async function renameLabel(
  label: string,
  name: string | undefined,
  options: SelectOptions & { category?: string },
): Promise<void> {
  if (name === undefined && options.category === undefined) throw new InputError('Give a new name, or --category');
  const [object, category] = [name, options.category].map((text) => text && normalizeLabel(text));
  const selector: ViewSelector = (views) => {
    const selected = selectByLabel(label, options.view)(views);
    if (category && selected[0].domain === 'places') throw new InputError(`${label} is a place, so it has no category`);
    return selected;
  };
  const views = await relabelViews(createFileStore(options.gallery), selector, { object, category });
  printResult(options, { relabelled: views.length }, [`Views labelled ${getLabelPath(views[0])}: ${views.length}`]);
}

async function removeLabel(label: string, options: SelectOptions): Promise<void> {
  const views = await removeViews(createFileStore(options.gallery), selectByLabel(label, options.view));
  printResult(options, { removed: views.length }, [`Views removed from ${getLabelPath(views[0])}: ${views.length}`]);
}

async function mergeGalleries(paths: string[], options: GalleryOptions): Promise<void> {
  const store = createFileStore(options.gallery, { create: true });
  await store.assertWritable();
  let [added, total] = [0, (await store.listViews()).views.length];
  for (const path of paths) {
    try {
      const result = await importGalleryFile(store, path);
      [added, total] = [added + result.added, result.total];
      reportProblems(result.problems);
      if (result.settingsConflict) printNotice(`${path}: ${result.settingsConflict.detail}`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reportProblems([error.diagnostic]);
    }
  }
  printResult(options, { views: total, added }, [`Added ${added} of the ${total} views in ${options.gallery}`]);
}

async function changeGallerySettings(options: GalleryOptions & Partial<Settings> & { reset?: boolean }): Promise<void> {
  await changeSettings(createFileStore(options.gallery), options, options);
  await listGallery(options);
}
