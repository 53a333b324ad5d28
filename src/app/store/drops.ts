import type { Dataset, DatasetOptions, ScanHandle } from '../../client';
import type { InputErrors } from '../../data/errors';
import type { Job } from '../../data/job';
import type { Domain } from '../../data/view';
import type { Overrides } from '../../formats/datasets/entry';
import { HEADER_BYTES, hasGallerySignature } from '../../formats/gallery/header';
import type { DroppedFile } from '../shell/files';
import { engine, getStoredGallery } from './engine';
import { importGalleries } from './galleries';
import { closeNoticesByTopic } from './notices';
import { closeQuestions, showSkippedFiles } from './readings';
import { waitUntilStarted } from './startup';
import { getState, setState } from './state';

/** Files that a user gave, and how to read them. */
export interface Drop extends DatasetOptions {
  files: DroppedFile[];
  domain: Domain;
  enrolling?: boolean;
}

/** With `useGallery`, the sizes of the open gallery's objects help to infer units. */
export async function openDrop({ files, ...drop }: Drop, job: Job, useGallery = true): Promise<Dataset> {
  await waitUntilStarted();
  const { openGallery, units } = getState();
  const owner = useGallery && openGallery ? await getStoredGallery(openGallery.id) : engine;
  const dataset = await owner.openDataset(files, {
    scene: 'auto',
    ...drop,
    overrides: { units, ...drop.overrides },
    ...job,
  });
  if (!drop.paths) showSkippedFiles(dataset.skipped);
  return dataset;
}

export async function readDrop(
  ...[drop, job, useGallery]: Parameters<typeof openDrop>
): Promise<InputErrors & Pick<Dataset, 'cameras'> & { scans: ScanHandle[] }> {
  const { problems, cameras, read, close } = await openDrop(drop, job, useGallery);
  const batch = await read(job).finally(close);
  return { ...batch, problems: [...problems, ...batch.problems], cameras };
}

/** The drop, with `overrides` added for the files at `paths`. */
export function addOverrides(drop: Drop, overrides: Overrides, paths: string[]): Drop {
  const added = paths.map((path) => [path, { ...drop.overridesByPath?.[path], ...overrides }]);
  return { ...drop, overridesByPath: { ...drop.overridesByPath, ...Object.fromEntries(added) } };
}

/** Imports the gallery files of a drop, which may have any name, and returns the other files. */
export async function importGalleryFiles(files: DroppedFile[], merge: boolean): Promise<DroppedFile[]> {
  await waitUntilStarted();
  setState({ problems: [] });
  closeNoticesByTopic('scenes');
  closeQuestions(files.map(({ path }) => path));
  // Files within directories are views.
  const topLevel = files.filter(({ path }) => !path.includes('/'));
  // What cannot be read is reported when it is opened as a view.
  const flags = await Promise.all(
    topLevel.map(({ file }) =>
      file
        .slice(0, HEADER_BYTES)
        .bytes()
        .then(hasGallerySignature, () => false),
    ),
  );
  const galleries = topLevel.filter((_, index) => flags[index]);
  const isComplete = await importGalleries(galleries, (merge && getState().openGallery) || undefined);
  return isComplete ? files.filter((file) => !galleries.includes(file)) : [];
}
