import type { Source } from '../../../data/source';
import type { View } from '../../../data/view';
import type { Scope } from '../../../gpu/scope';
import { precompileSearch } from '../../../verification/search';
import type { GalleryIndex } from '../gallery-index';
import type { SearchTask } from '../hypotheses';
import type { Model } from '../model';
import type { Ranking } from '../ranker';
import { rankSegments, type SegmentedScene, splitScene } from './split';

/** A scene is searched for at most this many views. In a larger gallery, its segments choose them. */
const MAX_VIEW_COUNT = 48;
/** An object's next view costs this much more novelty than the one before. */
const VIEW_STEP = 0.2;
/** A segment that resembles an object less than this says nothing about it. */
const MAX_NOVELTY = 0.2;

export interface SearchPlan {
  scene: SegmentedScene;
  /** For each segment that was ranked. */
  rankings: Ranking[];
  task: SearchTask;
}

/** Splits and ranks a scene, and chooses the views to search it for. `objects` allows only the objects of these names. */
export async function planSearch(
  scope: Scope,
  source: Source,
  index: GalleryIndex,
  objects?: string[],
): Promise<SearchPlan> {
  const [scene] = await Promise.all([splitScene(scope, source), precompileSearch(scope, 'scene')]);
  const rankings = await rankSegments(scope, scene, index.ranker);
  const candidates = rankings.map(
    (ranking) => new Map(ranking.candidates.map((candidate) => [candidate.model, candidate])),
  );
  const priorities = new Map<View, number>();
  for (const model of index.ranker.models) {
    if (objects && !objects.includes(model.views[0].object)) continue;
    const own = candidates.flatMap((byModel) => byModel.get(model) ?? []);
    const { views, noveltyScore = 0 } = own.sort((a, b) => a.noveltyScore - b.noveltyScore)[0] ?? model;
    // Where there is room, every object gets its best view, since its segment may be wrong or missing.
    const firstPriority = index.ranker.models.length <= MAX_VIEW_COUNT ? -100 : undefined;
    const getPriority = (rank: number): number => Math.min(noveltyScore, MAX_NOVELTY) + VIEW_STEP * rank;
    for (const [rank, view] of views.entries())
      priorities.set(view, (rank === 0 && firstPriority) || getPriority(rank));
  }
  const selected = new Set(
    [...priorities]
      .sort((a, b) => a[1] - b[1])
      .slice(0, MAX_VIEW_COUNT)
      .map(([view]) => view),
  );
  const task: SearchTask = {
    scan: { source, batch: scene.voxels.pointBatch, index: 0, pointLabels: scene.pointLabels },
    kind: 'scene',
    planes: scene.planes,
    // In the gallery's order, their templates lie side by side on the device.
    views: [...index.models.keys().filter((view) => selected.has(view))],
    getNoveltyScore: (view, label) => candidates[label - 1]?.get(index.models.get(view) as Model)?.noveltyScore,
  };
  return { scene, rankings, task };
}
