import { InputError } from '../data/errors';
import type { ListedView } from '../data/gallery';
import { getLabelKey, getLabelPath } from '../data/view';
import { normalizeLabel } from '../formats/datasets/names';

/**
 * Selects one object or place by `NAME`, `CATEGORY/NAME` or its label path. With `viewName`, it selects one of its views.
 * Release 0.2.0 let views share a name; `NAME#2` is the second of those.
 */
export function selectByLabel(label: string, viewName?: string): (views: ListedView[]) => ListedView[] {
  const name = normalizeLabel(label);
  return (views) => {
    const matches = views.filter((view) =>
      [view.object, `${view.category}/${view.object}`, getLabelPath(view)].includes(name),
    );
    const labels = [...Map.groupBy(matches, (view) => `${view.domain} ${getLabelKey(view)}`).values()];
    if (labels.length === 0) throw new InputError(`holds nothing called ${name}`);
    if (labels.length > 1) {
      const paths = labels.map(([view]) => getLabelPath(view));
      throw new InputError(`holds several called ${name}, so give one of ${paths.join(', ')}`);
    }
    if (viewName === undefined) return matches;

    const byName = Map.groupBy(matches, (view) => view.name);
    const [, stem = '', number] = viewName.match(/^(.*)#([1-9]\d*)$/) ?? [];
    const selected = byName.get(viewName) ?? byName.get(stem)?.slice(Number(number) - 1, Number(number)) ?? [];
    if (selected.length === 0) throw new InputError(`holds no view of ${name} called ${viewName}`);
    if (selected.length > 1)
      throw new InputError(
        `holds several views of ${name} called ${viewName}, so give one of ${viewName}#1 to ${viewName}#${selected.length}`,
      );
    return selected;
  };
}

/** Each object and place, with the names of its views. */
export function listLabels(views: ListedView[]) {
  return [...Map.groupBy(views, getLabelPath).values()].map((group) => {
    const [{ domain, object, category }] = group;
    const meshes = group.flatMap(({ name, triangleCount: triangles }) => (triangles ? { view: name, triangles } : []));
    return { domain, name: object, category, views: group.map(({ name }) => name), ...(meshes[0] && { meshes }) };
  });
}
