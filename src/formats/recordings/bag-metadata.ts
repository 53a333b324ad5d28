import { basename, dirname, join } from 'pathe';
import { InputError } from '../../data/errors';
import type { ReadFile } from '../datasets/read';

/** The names of the parts that a ROS 2 bag's `metadata.yaml` lists and `parts` lacks. The file is optional. */
export async function findMissingParts(parts: string[], read: ReadFile): Promise<string[]> {
  const bytes = await read(join(dirname(parts[0]), 'metadata.yaml')).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!bytes) return [];
  const { isSeq, parseDocument } = await import('yaml');
  const document = parseDocument(new TextDecoder().decode(bytes));
  const listed = document.getIn(['rosbag2_bagfile_information', 'relative_file_paths']);
  // With as many parts as it lists, they were only renamed.
  if (!isSeq(listed) || listed.items.length <= parts.length) return [];
  const present = new Set(parts.map(getPartName));
  return listed.items.map((item) => getPartName(String(item))).filter((name) => !present.has(name));
}

function getPartName(path: string): string {
  return basename(path).replace(/\.zstd$/, '');
}
