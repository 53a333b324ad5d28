import { Correspondence } from '#shaders/geometry/alignment/correspondences.wgsl';
import type { Match } from '../../data/answer';
import { computeOffsets, range, splitLike } from '../../data/lists';
import { composePoses, IDENTITY, invertPose, type Pose } from '../../data/pose';
import type { Capture, View } from '../../data/view';
import { recordRansac } from '../../geometry/alignment/ransac';
import { alignSurfaces, MAX_REFERENCE_COUNT, type SurfaceFit } from '../../geometry/alignment/surface-alignment';
import { getFrame } from '../frames';
import type { RunContext } from './cache';
import { type GeometricVerification, hasMinimumInliers, matchLandmarks } from './geometric-verification';
import { chooseReferenceViews, isInSameMap, type PosedView } from './map-views';
import { areDistinct, choosePose, chooseUnsupportedPose, type PoseDecision, type PoseHypothesis } from './pose-verdict';
import type { Query } from './search';

const LONG_RANSAC_OPTIONS = { hypotheses: 2048, poses: 4, seed: 0 };
/** A rival pose is refined if it has this much support, and this fraction of the best's. */
const RIVAL = { minSupport: 6, minSupportRatio: 1 / 3, maxCount: 3 };

type Verifications = Map<View, GeometricVerification>;
type AlignedQuery = Pick<Query, 'capture' | 'positions'>;

/**
 * Decides on the pose of each of `matches` that has enough support, in one wait. The first is aligned with its map, if it
 * has one. If no view has enough support, the first match gets a longer search.
 */
export function alignMatches(
  outerContext: RunContext,
  gallery: readonly View[],
  query: AlignedQuery,
  matches: Pick<Match, 'view'>[],
  verifications: Verifications,
): Promise<PoseDecision[]> {
  return outerContext.scope.runNested(async (scope) => {
    const context = { ...outerContext, scope };
    if (matches.length === 0) return [];
    if (!verifications.values().some(hasMinimumInliers))
      return [chooseUnsupportedPose(matches[0].view, await searchPoses(context, query.capture, matches[0].view))];
    const groups = matches.map(({ view }, rank) => listHypotheses(view, verifications, rank === 0));
    const references = groups.flatMap((group, rank) =>
      group.map(({ view, cameraPose }) => {
        if (rank > 0 || !cameraPose) return [view];
        const subject = { cameraPose, positions: query.positions, frame: getFrame(query.capture) };
        return chooseReferenceViews(gallery, view as PosedView, subject, MAX_REFERENCE_COUNT);
      }),
    );
    const fits = splitLike(await refineHypotheses(context, query.capture, groups.flat(), references), groups);
    return groups.map((group, rank) => choosePose(group, fits[rank]));
  });
}

/** The pose of `view`, then the best distinct rivals: from `view` itself, and with `usesMap` from its map's other frames. */
function listHypotheses(view: View, verifications: Verifications, usesMap: boolean): PoseHypothesis[] {
  const own = verifications.get(view);
  if (!own || !hasMinimumInliers(own)) return [];
  const [first, ...rivals] = [view, ...verifications.keys().filter((other) => other !== view)]
    .filter((other) => other === view || (usesMap && isInSameMap(view, other)))
    .flatMap((other) => {
      const { correspondences, alternative, ...best } = verifications.get(other) as GeometricVerification;
      return [best, alternative].map(({ pose, support }): PoseHypothesis => {
        const cameraPose = other.cameraPose && composePoses(other.cameraPose, invertPose(pose));
        return { view: other, correspondences, pose, support, cameraPose };
      });
    });
  const minSupport = Math.max(RIVAL.minSupport, RIVAL.minSupportRatio * first.support);
  const hypotheses = [first];
  for (const rival of rivals.filter(({ support }) => support >= minSupport).sort((a, b) => b.support - a.support))
    if (hypotheses.length <= RIVAL.maxCount && hypotheses.every((other) => areDistinct(rival, other)))
      hypotheses.push(rival);
  return hypotheses;
}

/** `views[h]` are the references of hypothesis h, its own view first. */
async function refineHypotheses(
  context: RunContext,
  query: Capture,
  hypotheses: PoseHypothesis[],
  views: View[][],
): Promise<SurfaceFit[]> {
  if (hypotheses.length === 0) return [];
  const { scope, cache } = context;
  const { slots, storeComputed } = await loadSurfaces(context, [query, ...views.flat()]);
  const starts = computeOffsets(hypotheses.map(({ correspondences }) => correspondences.length));
  const correspondences = new Float32Array(starts[hypotheses.length]);
  for (const [h, hypothesis] of hypotheses.entries()) correspondences.set(hypothesis.correspondences, starts[h]);
  const getRelativePose = (anchor: View, view: View): Pose =>
    view === anchor ? IDENTITY : composePoses(invertPose(view.cameraPose as Pose), anchor.cameraPose as Pose);
  const [fits] = await Promise.all([
    alignSurfaces(scope, {
      surfaces: cache.surfaces,
      querySlot: slots[0],
      references: splitLike(slots.slice(1), views).map((group, h) =>
        group.map((slot, r) => ({ slot, pose: getRelativePose(views[h][0], views[h][r]) })),
      ),
      initialPoses: scope.upload(Float32Array.from(hypotheses.flatMap(({ pose }) => pose))),
      correspondences: scope.upload(correspondences),
      pairStarts: scope.upload(starts.map((start) => start / Correspondence.words)),
      trialsPerPair: 1,
    }),
    storeComputed(),
  ]);
  return fits;
}

/** Refines several poses from the landmarks of both orientations. */
async function searchPoses(context: RunContext, query: Capture, view: Capture): Promise<SurfaceFit[]> {
  const pairs = (['upright', 'turned'] as const).map((orientation) => ({ query, view, orientation }));
  const landmarks = await matchLandmarks(context, pairs);
  const { slots, storeComputed } = await loadSurfaces(context, [query, view]);
  const trialsPerPair = LONG_RANSAC_OPTIONS.poses;
  const [fits] = await Promise.all([
    alignSurfaces(context.scope, {
      ...landmarks.found,
      surfaces: context.cache.surfaces,
      querySlot: slots[0],
      references: range(trialsPerPair * pairs.length).map(() => [{ slot: slots[1], pose: IDENTITY }]),
      initialPoses: recordRansac(context.scope, landmarks.found, LONG_RANSAC_OPTIONS).results,
      trialsPerPair,
    }),
    landmarks.storeComputed(),
    storeComputed(),
  ]);
  return fits;
}

function loadSurfaces(context: RunContext, captures: Capture[]) {
  return context.cache.load(
    context,
    captures.map((capture) => ({ capture, kind: 'surface' })),
  );
}
