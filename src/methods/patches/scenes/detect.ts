import type { Answer, Match, Scene } from '../../../data/answer';
import { computeSquaredDistanceTo } from '../../../data/framing';
import { applyPose, invertPose } from '../../../data/pose';
import type { Source } from '../../../data/source';
import type { Scope } from '../../../gpu/scope';
import { claimPoints } from '../../../verification/claims';
import { createAlignment, locateObject, sweepObjects } from '../alignment';
import { type GalleryIndex, withTemplates } from '../gallery-index';
import { findHypotheses, type Hypothesis } from '../hypotheses';
import type { Model } from '../model';
import { choosePose } from '../pose-confidence';
import { computeGalleryPenalty, computeVerdict, createUnmatchedVerdict } from '../verdict';
import { isOwnPose, mergeDuplicates } from './duplicates';
import { mergeLabels } from './labels';
import { planSearch } from './plan';
import { listSupports, splitScene } from './split';
import { type AcceptedHypothesis, suppressNonMaxima } from './suppression';

/** In radii of the view. A segment that reaches farther from the view's centre holds something else too. */
const MAX_EXTENT = 3.5;

/** Splits a scene into things, without naming them. */
export async function segmentObjects(scope: Scope, source: Source): Promise<Scene> {
  const scene = await splitScene(scope, source, { readLabels: true });
  return {
    detections: scene.segments.map(() => ({ matches: [], verdict: null })),
    labels: new Int32Array(scene.labels ?? []).map((label) => label - 1),
    planes: listSupports(scene),
  };
}

/** Names the things whose hypotheses are verified, and lists the remaining segments as unknown. */
export async function detectObjects(
  scope: Scope,
  source: Source,
  index: GalleryIndex,
  objects?: string[],
): Promise<Scene> {
  const { scene, rankings, task } = await planSearch(scope, source, index, objects);
  const penalty = computeGalleryPenalty(index.ranker.models.length, 'scene');
  const getModel = ({ hypothesis }: AcceptedHypothesis): Model => index.models.get(hypothesis.view) as Model;
  const { hypotheses, accepted, pairs, sweeps } = await withTemplates(scope, index, task.views, async () => {
    const { hypotheses, templates } = await findHypotheses(scope, task);
    const accepted = suppressNonMaxima(hypotheses, penalty);
    const { pointBatch } = scene.voxels;
    const scan = {
      points: pointBatch.buffers.points,
      pointLabels: scene.pointLabels,
      pointCount: pointBatch.counts[0],
    };
    const claims = accepted.map(({ hypothesis: { templatePose, templateIndex, pose } }) => ({
      pose: invertPose(templatePose),
      templateIndex,
      depth: pose[11],
    }));
    const [pairs, swept] = await Promise.all([
      claimPoints(scope, scan, templates, claims),
      sweepObjects(
        scope,
        accepted.map((maximum) => ({ ...maximum, model: getModel(maximum) })),
      ),
    ]);
    const sweeps = accepted.map((maximum, w) => {
      const others = accepted.filter((other) => other !== maximum && getModel(other) === getModel(maximum));
      const own = swept[w].filter((pose) => isOwnPose(pose, maximum, others));
      return own.length > 0 ? own : [maximum.hypothesis];
    });
    return { hypotheses, accepted, pairs, sweeps };
  });
  const models = accepted.map(getModel);
  await index.frames.register(scope, models);
  const bestPoses = sweeps.map(choosePose);
  const placements = bestPoses.map((best, w) => locateObject(best, sweeps[w], models[w], index.frames));
  mergeDuplicates(
    pairs,
    placements.map(({ objectPose }, w) => ({ model: models[w], objectPose, centre: bestPoses[w].centre })),
  );

  const canAbsorb = (segment: number, claim: number): boolean => {
    const { positions } = rankings[segment]?.summary ?? {
      positions: Float32Array.from(scene.segments[segment].centroid),
    };
    const { templatePose, template } = accepted[claim].hypothesis;
    const maxSquaredDistance = Math.max(MAX_EXTENT * template.radius, 0.9 * models[claim].diameter) ** 2;
    const [x, y, z] = applyPose(templatePose, [0, 0, 0]);
    let farCount = 0;
    for (let i = 0; i < positions.length / 3; i++)
      farCount += Number(computeSquaredDistanceTo(positions, i, x, y, z) > maxSquaredDistance);
    return farCount <= 0.05 * (positions.length / 3);
  };
  const { labels, unknownSegments, overlaps } = mergeLabels(pairs, scene.segments.length, accepted.length, canAbsorb);

  const listMatches = (segment: number, first?: Match): Match[] => {
    const others = (rankings[segment]?.candidates ?? [])
      .filter(({ views }) => !(first && views.includes(first.view)) && (objects?.includes(views[0].object) ?? true))
      .map(({ views, cost }) => ({ view: views[0], distance: Math.exp(cost) }));
    return first
      ? [{ ...first, distance: Math.min(first.distance, others[0]?.distance ?? Infinity) }, ...others]
      : others;
  };
  const getDistance = ({ view, label }: Hypothesis): number =>
    Math.exp(rankings[label - 1]?.candidates.find(({ views }) => views.includes(view))?.cost ?? 0);
  const named = accepted.map(({ hypothesis, logOdds, overlapping }, w): Answer => {
    const best = bestPoses[w];
    const alignment = { ...createAlignment(best, overlaps[w]), object: placements[w] };
    const matches = listMatches(best.label - 1, { view: best.view, distance: getDistance(best), alignment });
    return { matches, verdict: computeVerdict(hypothesis, logOdds, overlapping) };
  });
  const claimed = new Set(accepted.flatMap(({ overlapping }) => overlapping));
  const unknown = unknownSegments.map((segment): Answer => {
    const own = hypotheses.filter((hypothesis) => hypothesis.label === segment + 1 && !claimed.has(hypothesis));
    const ranked = listMatches(segment);
    // The ranker's choice is the more telling candidate, where every hypothesis has failed.
    const best = own.find(({ view }) => index.models.get(view)?.views.includes(ranked[0]?.view)) ?? own[0];
    const matches = best ? listMatches(segment, { view: best.view, distance: getDistance(best) }) : ranked;
    if (!best) return { matches, verdict: createUnmatchedVerdict(matches[0]?.view.object) };
    return { matches, verdict: computeVerdict(best, Math.min(-0.01, best.logOdds - penalty), []) };
  });
  return { detections: [...named, ...unknown], labels, planes: listSupports(scene) };
}
