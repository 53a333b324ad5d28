import { dirname, join } from 'pathe';
import { InputError, type Problem } from '../../data/errors';
import { assertWithinLimit, MAX_TABLE_BYTES } from '../../data/limits';
import { range } from '../../data/lists';
import { IDENTITY, type Pose, parsePose } from '../../data/pose';
import { parsePoseFile } from '../poses/pose-file';
import { interpolateTrajectory, parseTrajectory, type Trajectory } from '../poses/trajectory';
import { type Entry, getMainPath } from './entry';
import { parseTimestamp } from './layouts';
import { parseFile, type ReadFile } from './read';

const POSE_COLUMNS = range(16).map((i) => `m${i >> 2}${i % 4}`);

/** The pose in a table's columns `m00` to `m33`, if any is filled. The last row of the matrix may be omitted. */
export function parsePoseColumns(getCell: (column: string) => string | undefined, line: string): Pose | undefined {
  const cells = POSE_COLUMNS.map(getCell);
  if (!cells.some(Boolean)) return undefined;
  const values = cells.map((cell, i) => {
    if (!cell && i >= 12) return IDENTITY[i];
    if (!cell) throw new InputError(`${line} has a camera pose without ${POSE_COLUMNS[i]}`);
    // A spreadsheet may write a decimal comma, and a typographic minus sign.
    const value = Number(cell.replace(',', '.').replace('−', '-'));
    if (!Number.isFinite(value))
      throw new InputError(`${line} has "${cell}" in ${POSE_COLUMNS[i]}, which is no number`);
    return value;
  });
  return parsePose(values, `the camera pose in ${line}`);
}

/**
 * Gives each frame without a `cameraPose` the one in 7-Scenes' `NAME.pose.txt` beside it, or in TUM's `groundtruth.txt`
 * at its timestamp. A frame whose pose file is invalid keeps no pose, and the file is a problem.
 */
export async function addCameraPoses(
  entries: Entry[],
  read: ReadFile,
  exists: (path: string) => boolean,
): Promise<{ entries: Entry[]; problems: Problem[] }> {
  const trajectories = new Map<string, Promise<Trajectory>>();
  const readTrajectory = (path: string): Promise<Trajectory> =>
    parseFile(path, read, (bytes) => {
      assertWithinLimit(MAX_TABLE_BYTES, bytes.length, 'bytes');
      return parseTrajectory(new TextDecoder().decode(bytes));
    });
  const findPose = async (image: string): Promise<Pose | undefined> => {
    const posePath = image.replace(/\.(colou?r|depth)\.\w+$/i, '.pose.txt');
    if (posePath !== image && exists(posePath))
      return parseFile(posePath, read, (bytes) => (isLostPose(bytes) ? undefined : parsePoseFile(bytes, 'cameraPose')));
    const [time, trajectoryPath] = [parseTimestamp(image), join(dirname(image), '../groundtruth.txt')];
    if (time === undefined || !exists(trajectoryPath)) return undefined;
    return interpolateTrajectory(await trajectories.getOrInsertComputed(trajectoryPath, readTrajectory), time);
  };

  const errors = new Set<InputError>();
  const posed = await Array.fromAsync(entries, async (entry) => {
    if (entry.cameraPose || entry.domain === 'objects' || !('depth' in entry.files)) return entry;
    try {
      const cameraPose = await findPose(getMainPath(entry));
      return cameraPose ? { ...entry, cameraPose } : entry;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.add(error);
      return entry;
    }
  });
  return { entries: posed, problems: Array.from(errors, ({ diagnostic }) => diagnostic) };
}

/** Reconstruction tools write infinities, NaNs or nothing for the frames in which they lost track. */
function isLostPose(bytes: Uint8Array): boolean {
  return /^[\s-]*(inf|nan|1\.#|$)/i.test(new TextDecoder().decode(bytes.subarray(0, 64)));
}
