import { basename, dirname, relative } from 'pathe';
import { createProblem, InputError, type Problem } from '../../data/errors';
import { compareNames } from '../../data/lists';
import { MESH_FILE } from '../meshes/format';
import { addCameraPoses } from './camera-poses';
import type { Entry, RecordingPaths } from './entry';
import { pairFrames, removeUnrelatedArrays } from './frames';
import { labelByDirectories } from './labels';
import { removeAuxiliaryFiles } from './layouts';
import { removeSideFiles } from './mesh-side-files';
import { ARCHIVE, getFileRole, IMAGE, isHidden, isInRoot } from './names';
import { parseFile, type ReadFile } from './read';
import { extractRecordings } from './recording-files';
import { extractScannerFrames } from './scanner-app';
import { NotADatasetError, PointTableError, parseTable } from './table';

export interface DatasetListing {
  entries: Entry[];
  problems: Problem[];
  /** The paths of ignored archives, files of unknown kinds, and clouds that a table omits. */
  skipped?: string[];
}

/**
 * Finds the clouds and frames among some files, labelled by a table or else by their directories. Unknown files are
 * skipped in the directories below `root`, but not in `root` itself, where a user chose them.
 */
export async function listDataset(paths: string[], root: string, read: ReadFile): Promise<DatasetListing> {
  const { recordings, otherPaths } = extractRecordings(paths.filter((path) => !isHidden(path, root)));
  const exported = extractScannerFrames(otherPaths);
  const visible = (await removeSideFiles(removeAuxiliaryFiles(exported.otherPaths), read))
    .filter((path) => !ARCHIVE.test(path))
    .sort(compareNames);
  const kinds = Map.groupBy(visible, (path) => getFileKind(path) ?? (isInRoot(path, root) ? 'cloud' : 'other'));
  const {
    table: tables = [],
    cloud: clouds = [],
    frame: images = [],
    camera: cameras = [],
  } = Object.fromEntries(kinds);

  const problems: Problem[] = [];
  const datasets: { path: string; entries: Entry[] }[] = [];
  for (const path of tables) {
    try {
      datasets.push({ path, entries: await parseFile(path, read, (bytes) => parseTable(bytes, path)) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (error instanceof PointTableError) clouds.push(path);
      else if (!(error instanceof NotADatasetError) || isInRoot(path, root)) problems.push(error.diagnostic);
      if (!(error instanceof NotADatasetError)) datasets.push({ path, entries: [] });
    }
  }
  const tablesByDirectory = Map.groupBy(datasets, ({ path }) => dirname(path));
  const listed = [...tablesByDirectory.values()].flatMap((candidates) => {
    const chosen =
      candidates.length === 1
        ? candidates[0]
        : candidates.find(({ path }) => /^(objects|frames)\.csv$/i.test(basename(path)));
    if (!chosen)
      problems.push(
        createProblem(
          candidates.map(({ path }) => path).join(', '),
          'of several tables in a directory, none is objects.csv or frames.csv',
        ),
      );
    return chosen?.entries ?? [];
  });

  const isUnlisted = (path: string): boolean =>
    [...tablesByDirectory.keys()].every((directory) => relative(directory, path).startsWith('..'));
  const paired = pairFrames(removeUnrelatedArrays(images.filter(isUnlisted), root), cameras);
  const scans = [
    ...clouds.filter(isUnlisted).map((cloud) => ({ cloud })),
    ...paired.frames,
    ...exported.frames.filter(({ depth }) => isUnlisted(depth)),
  ];
  // Among clouds and frames, a recording is most likely what they were extracted from.
  const isChosen = ({ recording }: RecordingPaths): boolean =>
    isInRoot(recording, root) || scans.length + listed.length === 0;
  const found = labelByDirectories([...scans, ...recordings.filter(isChosen)]);
  const unusedCameras = images.length === 0 ? cameras.filter((path) => isInRoot(path, root) && isUnlisted(path)) : [];
  const cameraProblems = unusedCameras.map((path) =>
    createProblem(path, 'is no point cloud, and came with no frame that it could be the camera of'),
  );
  const existing = new Set(paths);
  const posed = await addCameraPoses([...listed, ...found], read, (path) => existing.has(path));
  const used = new Set([...listed, ...found].flatMap(({ files }) => Object.values(files)));
  const skipped = [...(kinds.get('other') ?? []), ...clouds.filter((path) => !isUnlisted(path))].filter(
    (path) => !used.has(path),
  );
  return { ...posed, skipped, problems: [...problems, ...paired.problems, ...cameraProblems, ...posed.problems] };
}

export function getFileKind(path: string): 'cloud' | 'table' | 'frame' | 'camera' | undefined {
  if (/\.(pcd|ply|xyz(rgb|n)?|pts|asc)$/i.test(path) || MESH_FILE.test(path)) return 'cloud';
  if (/\.[ct]sv$/i.test(path)) return 'table';
  if (IMAGE.test(path) || (/\.txt$/i.test(path) && getFileRole(path) === 'location')) return 'frame';
  if (/\.(json|ya?ml|intr)$/i.test(path) || /(camera|intrinsic|calib).*\.txt$/i.test(basename(path))) return 'camera';
}
