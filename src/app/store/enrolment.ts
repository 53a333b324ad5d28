import type { Enrollment, EnrollOptions, Gallery, LabelledScan } from '../../client';
import type { Problem } from '../../data/errors';
import type { ListedView } from '../../data/gallery';
import type { Domain, Label } from '../../data/view';
import { foldCase } from '../../formats/datasets/names';
import type { NamedGallery } from '../../gallery/named-galleries';
import { formatCount } from '../../report/plurals';
import type { DroppedFile } from '../shell/files';
import { stopDemo } from './demo';
import { addOverrides, type Drop, importGalleryFiles, readDrop } from './drops';
import { getStoredGallery, releaseScans } from './engine';
import { reportSaved, requireOpenGallery } from './galleries';
import { showNotice } from './notices';
import { showQueries } from './queries';
import { formatList, type Reading, reportInputErrors, showReadingNotices } from './readings';
import { getState, setState } from './state';
import { runEdit } from './sync';

/** A data set's queries, and scenes, are opened as queries. */
export async function addToGallery(dropped: DroppedFile[]): Promise<void> {
  const { domain } = getState();
  stopDemo(domain);
  const files = await importGalleryFiles(dropped, true);
  const gallery = requireOpenGallery();
  if (gallery && files.length > 0) await enrollDrop({ files, domain, enrolling: true }, gallery);
}

export async function enrollScans(
  { id }: NamedGallery,
  domain: Domain,
  views: LabelledScan[],
  given: EnrollOptions,
): Promise<Enrollment & { problems: Problem[] }> {
  const problems: Problem[] = [];
  const options = {
    ...given,
    methods: [getState()[domain].method],
    detailed: true,
    onProblem: (problem: Problem) => problems.push(problem),
  };
  return { ...(await (await getStoredGallery(id)).enroll(views, options)), problems };
}

/** The fields of a view to enrol that give it `label`. */
export function createViewLabel(domain: Domain, { object, category }: Pick<Label, 'object'> & Partial<Label>) {
  return domain === 'places' ? { place: object } : { object, category };
}

/** A view that was saved from a file. */
type SavedReading = Reading & { saved: ListedView };

/** By their paths, the views of `readings` with their current labels. Undoing a removal gives a view a new id. */
async function findSavedViews(gallery: Gallery, readings: SavedReading[]): Promise<Map<string, ListedView>> {
  const bySource = Map.groupBy((await gallery.listViews()).views, ({ fingerprint }) => fingerprint);
  return new Map(
    readings.flatMap(({ path, saved }) => {
      const copies = bySource.get(saved.fingerprint) ?? [];
      const view = copies.find(({ id }) => id === saved.id) ?? copies.find(({ id }) => id > saved.id);
      return view ? [[path, view]] : [];
    }),
  );
}

/**
 * `replaced` are the views that the same files gave with other overrides. Each that the gallery still holds is removed
 * once its successor is saved, and passes its current label on.
 */
async function enrollDrop(drop: Drop, gallery: NamedGallery, replaced?: SavedReading[]): Promise<void> {
  setState({ domain: drop.domain, tab: 'recognise' });
  const result = await runEdit(async (job) => {
    const stored = await getStoredGallery(gallery.id);
    const predecessors = replaced && (await findSavedViews(stored, replaced));
    if (predecessors?.size === 0) return void showNotice({ text: 'Those views have been removed from the gallery.' });
    const read = await readDrop({ ...drop, paths: drop.paths?.filter((path) => predecessors?.has(path) ?? true) }, job);
    const { views = [], queries = [] } = Object.groupBy(read.scans, ({ scene, split }) =>
      scene || split === 'query' ? 'queries' : 'views',
    );
    try {
      const labelled = views.map(({ id, path = '' }): LabelledScan => {
        const predecessor = predecessors?.get(path);
        return { scan: { id }, ...(predecessor && createViewLabel(drop.domain, predecessor)) };
      });
      const enrollment = await enrollScans(gallery, drop.domain, labelled, { ...job, joinNamesakes: !replaced });
      const addedByPath = new Map(enrollment.addedViews?.map((view) => [view.path, view]));
      const readings = views.flatMap((scan) => {
        const saved = addedByPath.get(scan.path);
        return saved ? ({ ...scan, saved } as SavedReading) : [];
      });
      const successions = readings.flatMap(({ path, saved }) => {
        const predecessor = predecessors?.get(path);
        return predecessor ? { predecessor, id: saved.id } : [];
      });
      if (successions.length > 0) {
        await stored.remove(successions.map(({ predecessor }) => predecessor.id));
        await stored.restoreLabels(successions.map(({ predecessor, id }) => ({ ...predecessor, id })));
      }
      return { read, enrollment, readings, queries };
    } catch (error) {
      releaseScans(queries);
      throw error;
    } finally {
      releaseScans(views);
    }
  });
  if (!result) return;
  const { read, enrollment, readings, queries } = result;
  reportSaved(enrollment, gallery.id);
  if (!replaced) reportJoinedViews(readings, gallery);
  reportInputErrors(read, (overrides, paths) =>
    enrollDrop({ ...addOverrides(drop, overrides, paths), paths }, gallery, replaced),
  );
  showReadingNotices(readings, (overrides, group) => {
    const paths = group.map(({ path }) => path);
    return enrollDrop({ ...addOverrides(drop, overrides, paths), paths }, gallery, group);
  });
  showQueries(queries, drop);
  const paths = queries.flatMap(({ scene, split, path }) => (scene && split !== 'query' && path) || []);
  if (paths.length === 0) return;
  showNotice({
    topic: 'scenes',
    text: `Opened ${formatCount(paths.length, 'scene')} without saving. Click a thing and name it to add it to the gallery.`,
    persistent: true,
    action: { title: 'Add uncut', run: () => enrollDrop({ ...drop, paths, scene: false }, gallery) },
  });
}

/** Names the views that joined an object of another category, and offers to give them their own. */
function reportJoinedViews(readings: SavedReading[], { id }: NamedGallery): void {
  const joined = readings.filter(
    ({ object, category, saved }) => category !== object && foldCase(category) !== foldCase(saved.category),
  );
  if (joined.length === 0) return;
  const labels = joined.map(({ object, category, saved }) => ({ ...saved, object, category, uncategorized: false }));
  const names = [...new Set(joined.map(({ object, category }) => `${category}/${object}`))];
  showNotice({
    text: `${formatList(names)} joined what the gallery holds under the same name.`,
    persistent: true,
    action: { title: 'Keep apart', run: () => runEdit(async () => (await getStoredGallery(id)).restoreLabels(labels)) },
  });
}
