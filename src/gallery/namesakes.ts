import { type Domain, getLabelKey, type Label } from '../data/view';
import type { Entry } from '../formats/datasets/entry';
import { foldCase } from '../formats/datasets/names';

type DomainLabel = Label & { domain: Domain };

/** Names such as `1` or `a` only number the objects of a category. */
const WORD = /\p{L}.*\p{L}|\p{Lo}/u;

/**
 * A parent directory is often no category, as in `mon/ball` and `tue/ball`. So a view takes the held label that has its
 * name, if only one has, and `views` give that name one category. Labels that a table states are kept.
 */
export function joinNamesakes<V extends DomainLabel & { entry: Entry }>(held: DomainLabel[], views: V[]): V[] {
  const [heldByName, addedByName] = [held, views].map((labels: DomainLabel[]) => {
    const distinct = new Map(labels.map((label) => [`${label.domain} ${getLabelKey(label)}`, label]));
    return Map.groupBy(distinct.values(), getNameKey);
  });
  return views.map((view) => {
    const namesakes = heldByName.get(getNameKey(view)) ?? [];
    if (view.entry.domain || namesakes.some((label) => getLabelKey(label) === getLabelKey(view))) return view;
    const isUnique =
      namesakes.length === 1 && addedByName.get(getNameKey(view))?.length === 1 && WORD.test(view.object);
    const label = namesakes.find(({ category }) => isUnique || foldCase(category) === foldCase(view.category));
    return label
      ? { ...view, object: label.object, category: label.category, uncategorized: label.uncategorized }
      : view;
  });
}

function getNameKey({ domain, object }: DomainLabel): string {
  return `${domain} ${foldCase(object)}`;
}
