import {
  type GallerySettings,
  type LearnedData,
  type ListedView,
  pickMetadata,
  replaceLabel,
  type StoredView,
  type ViewId,
} from '../data/gallery';
import {
  assertRevision,
  copyData,
  type GalleryStore,
  mergeLearned,
  pickDescriptions,
  requireView,
  restrictCacheUpdate,
} from './store';

export function createMemoryStore(): GalleryStore {
  let views = new Map<ViewId, { metadata: ListedView; contents: Pick<StoredView, 'source' | 'descriptions'> }>();
  let settings: GallerySettings = {};
  let learned: LearnedData = {};
  let [revision, nextViewId] = [0, 1];
  const listMetadata = (): ListedView[] => Array.from(views.values(), ({ metadata }) => metadata);

  return {
    name: 'gallery',
    getRevision: async () => String(revision),
    listViews: async () => copyData({ revision: String(revision), views: listMetadata(), settings }),
    readSource: async (id) => copyData(requireView(views.get(id)).contents.source),
    readDescriptions: async (ids, keys) =>
      ids.map((id) => copyData(pickDescriptions(requireView(views.get(id)).contents.descriptions, keys))),
    readViews: async (ids) =>
      ids.map((id) => requireView(views.get(id))).map((view) => copyData({ ...view.metadata, ...view.contents })),
    readLearned: async () => copyData(learned),

    async applyChanges(changes, expectedRevision) {
      assertRevision(revision, expectedRevision);
      const draft = { views: new Map(views), settings, learned };
      const ids: ViewId[] = [];
      for (const change of changes) {
        if (change.type === 'add') {
          const [id, { source, descriptions }] = [nextViewId++, change.view];
          const metadata = { id, ...pickMetadata(change.view) };
          draft.views.set(id, { metadata, contents: copyData({ source, descriptions }) });
          ids.push(id);
        } else if (change.type === 'settings') {
          draft.settings = { ...change.settings };
        } else if (change.type === 'label') {
          const { metadata, contents } = requireView(draft.views.get(change.id));
          draft.views.set(change.id, { metadata: replaceLabel(metadata, change.label), contents });
        } else {
          requireView(views.get(change.id));
          draft.views.delete(change.id);
          draft.learned = {};
        }
      }
      ({ views, settings, learned } = draft);
      if (changes.length > 0) revision++;
      return ids;
    },

    async writeCache(given) {
      const update = copyData(restrictCacheUpdate(given, listMetadata()));
      for (const { id, descriptions } of update.views)
        Object.assign(requireView(views.get(id)).contents.descriptions, descriptions);
      learned = mergeLearned(learned, update.learned);
      return undefined;
    },
  };
}
