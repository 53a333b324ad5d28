export type Split = 'gallery' | 'query';

/** From a table cell or a directory name. */
export function parseSplitName(name = ''): Split | undefined {
  if (/^(gallery|train)$/i.test(name)) return 'gallery';
  if (/^(query|queries|test)$/i.test(name)) return 'query';
}

/** Removes the entries of the `excluded` split, unless none would remain. */
export function stripSplit<T extends { split?: Split }>(entries: T[], excluded?: Split): T[] {
  const others = entries.filter(({ split }) => !split || split !== excluded);
  return others.length > 0 ? others : entries;
}

/** If all views are queries, they become the gallery and are matched against each other. */
export function groupBySplit<T extends { split?: Split }>(views: T[]): [gallery: T[], queries: T[]] {
  const gallery = views.filter(({ split }) => split !== 'query');
  return gallery.length > 0 ? [gallery, views.filter(({ split }) => split === 'query')] : [views, []];
}
