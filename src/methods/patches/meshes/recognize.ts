import type { Recognition } from '../../../data/answer';
import type { Source } from '../../../data/source';
import { getLabelKey, hasColor } from '../../../data/view';
import type { Scope } from '../../../gpu/scope';
import { claimMeshPoints } from '../../../verification/meshes/claims';
import { usesColor } from '../../../verification/meshes/tasks';
import { MIN_OVERLAP } from '../recognize';
import { uploadScans } from '../templates';
import { createUnmatchedVerdict } from '../verdict';
import { createMeshAnswer } from './answer';
import { findMeshHypotheses, renderMeshImages } from './hypotheses';
import type { MeshIndex } from './mesh-index';

/** So many of the best hypotheses are compared with all of the query's points. */
const CANDIDATE_COUNT = 16;
/** A cut-out holds one thing, so a mesh should cover this share of it. `weight` turns a shortfall into log odds. */
const COVERAGE = { usual: 0.85, weight: 20 };
/** The distance of a mesh for which no pose fits. */
const NO_POSE_DISTANCE = 1e6;

/** Ranks the meshes for a cut-out query. It takes two waits. */
export async function recognizeMeshes(scope: Scope, source: Source, index: MeshIndex): Promise<Recognition> {
  const groups = await index.getModels(scope);
  const [scan] = uploadScans(scope, [source]);
  const hypotheses = await findMeshHypotheses(scope, renderMeshImages(scope, scan, 'cutOut'), groups);
  const overlaps = await Promise.all(
    hypotheses.slice(0, CANDIDATE_COUNT).map(async (hypothesis) => {
      const owners = await claimMeshPoints(scope, scan, [hypothesis]);
      return owners.reduce((a, b) => a + b, 0) / owners.length;
    }),
  );
  const [best, ...rivals] = hypotheses
    .map((hypothesis, i) => {
      const overlap = overlaps[i] ?? Math.min(...overlaps);
      const logOdds = hypothesis.logOdds + COVERAGE.weight * Math.min(0, overlap - COVERAGE.usual);
      return { ...hypothesis, overlap, logOdds };
    })
    .sort((a, b) => b.logOdds - a.logOdds);
  const unposed = {
    matches: index.views.map((view) => ({ view, distance: NO_POSE_DISTANCE })),
    verdict: createUnmatchedVerdict(undefined),
    usedColor: hasColor({ source }),
  };
  if (!best) return mergeRecognitions([unposed]);
  const answer = createMeshAnswer(source, { best, rivals }, { overlap: best.overlap });
  if (!answer.verdict?.known && best.overlap < MIN_OVERLAP) delete answer.matches[0].alignment;
  return mergeRecognitions([{ ...answer, usedColor: usesColor(best.image, best.model) }, unposed]);
}

/** The most confident of `answers`, followed by the other objects of all of them. */
export function mergeRecognitions(answers: Recognition[]): Recognition {
  const [best, ...others] = answers.toSorted((a, b) => (b.verdict?.confidence ?? -1) - (a.verdict?.confidence ?? -1));
  const [first, ...rest] = [best, ...others].flatMap(({ matches }) => matches);
  const runnersUp = rest.map(({ view, distance }) => ({ view, distance: Math.max(distance, first.distance) }));
  const sorted = [first, ...runnersUp.sort((a, b) => a.distance - b.distance)];
  return {
    ...best,
    matches: [...Map.groupBy(sorted, ({ view }) => getLabelKey(view)).values()].map(([match]) => match),
  };
}
