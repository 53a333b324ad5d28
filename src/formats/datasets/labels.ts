import { dirname } from 'pathe';
import { type Entry, getMainPath } from './entry';
import { getFrameDirectory } from './frames';
import { isSequenceDirectory } from './layouts';
import { ARCHIVE, getViewName, normalizeLabel, unifySpellings } from './names';
import { parseSplitName, type Split } from './splits';
import { parseViewName } from './washington';

/** Names clouds and frames after the directories in their paths, as `category/object/file`. */
export function labelByDirectories(views: Entry['files'][]): Entry[] {
  const getDirectory = (files: Entry['files']): string =>
    ('depth' in files ? getFrameDirectory : dirname)(getMainPath({ files }));
  const directories = Map.groupBy(views, getDirectory);
  const splitPath = (directory: string): string[] =>
    directory
      .split('/')
      .map((segment) => segment.replace(ARCHIVE, ''))
      .filter((segment) => !/^\.*$/.test(segment));
  const getSplit = (directory: string): Split | undefined =>
    splitPath(directory).slice(-3).map(parseSplitName).findLast(Boolean);
  // Without the other split, a directory called `gallery` or `test` is an ordinary name.
  const isSplit = new Set([...directories.keys()].map(getSplit).filter(Boolean)).size === 2;
  const labelled = [...directories].flatMap(([directory, members]) => {
    const segments = splitPath(directory);
    let sequence = '';
    while (segments.length > 1 && isSequenceDirectory(segments[segments.length - 1])) sequence = `${segments.pop()} `;
    const split = isSplit ? getSplit(directory) : undefined;
    const [object, category] = segments
      .filter((segment) => !isSplit || !parseSplitName(segment))
      .map(normalizeLabel)
      .reverse();
    const names = members.map((files) => getViewName(getMainPath({ files })));
    const washington = names.map(parseViewName);
    // Washington's file names contain the label. They override a directory of several objects, or without a category.
    const byNames = !category || new Set(washington.map((view) => view?.object)).size > 1;
    const entries = members.map((files, i): Entry => {
      const label = (byNames && washington[i]) || {
        object: object ?? names[i],
        category: category ?? object ?? names[i],
      };
      return {
        name: sequence + names[i],
        files,
        object: label.object,
        category: label.category,
        uncategorized: !category && label !== washington[i],
        split,
      };
    });
    // The same view may have been downloaded both as a cloud and as crops.
    return [...Map.groupBy(entries, (entry) => (parseViewName(entry.name) ? entry.name : entry)).values()].map(
      ([first]) => first,
    );
  });
  return unifySpellings(labelled);
}
