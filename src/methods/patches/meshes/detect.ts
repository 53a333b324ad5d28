import type { Answer, Scene } from '../../../data/answer';
import { computeSquaredDistance } from '../../../data/framing';
import { applyPose } from '../../../data/pose';
import type { Source } from '../../../data/source';
import type { Scope } from '../../../gpu/scope';
import { claimMeshPoints } from '../../../verification/meshes/claims';
import { acceptInstances } from '../../../verification/meshes/competition';
import { getScanPose } from '../../../verification/meshes/verify';
import type { DetectOptions } from '../../method';
import { listSupports, type SegmentedScene, splitScene } from '../scenes/split';
import { createUnmatchedVerdict } from '../verdict';
import { computeMeshVerdict, convertToDistance, createMeshAnswer } from './answer';
import { findMeshHypotheses, type GalleryHypothesis, renderMeshImages } from './hypotheses';
import { mergeScenes } from './merge';
import type { MeshIndex } from './mesh-index';

/** Finds the meshes in a scene. They compete for points with the things of `taught`, or else with unnamed segments. */
export async function detectMeshes(
  scope: Scope,
  source: Source,
  index: MeshIndex,
  { objects, instanceCounts }: DetectOptions,
  taught?: Scene,
): Promise<Scene> {
  const groups = await index.getModels(scope, ({ object }) => objects?.includes(object) ?? true);
  const counts = instanceCounts && new Map(groups.flat().map((model) => [model, instanceCounts[model.view.object]]));
  const scene = await splitScene(scope, source, { readLabels: !taught });
  const scan = { source, batch: scene.voxels.pointBatch, index: 0, pointLabels: scene.pointLabels };
  const images = renderMeshImages(scope, scan, 'scene', scene);
  const hypotheses = await findMeshHypotheses(scope, images, groups, counts && Math.max(0, ...counts.values()));
  const instances = acceptInstances(hypotheses, counts);
  const claims = instances.map(({ best }) => best);
  const owners = await claimMeshPoints(scope, scan, claims);
  const answers = instances.map((instance) => createMeshAnswer(source, instance, { isPresent: Boolean(counts) }));
  return mergeScenes(taught ?? listUnknownThings(scene, hypotheses), answers, owners);
}

/** Each segment, with the best hypothesis that holds its centroid as the nearest object. */
function listUnknownThings(scene: SegmentedScene, hypotheses: GalleryHypothesis[]): Scene {
  const rejected = hypotheses
    .filter(({ logOdds }) => logOdds < 0)
    .map((hypothesis) => ({ hypothesis, centre: applyPose(getScanPose(hypothesis), [0, 0, 0]) }));
  const detections = scene.segments.map(({ centroid }): Answer => {
    const { hypothesis } =
      rejected.find(
        ({ hypothesis, centre }) => computeSquaredDistance(centre, centroid) < hypothesis.model.radius ** 2,
      ) ?? {};
    if (!hypothesis) return { matches: [], verdict: createUnmatchedVerdict(undefined) };
    const match = { view: hypothesis.model.view, distance: convertToDistance(hypothesis.logOdds) };
    return { matches: [match], verdict: computeMeshVerdict(hypothesis, 0) };
  });
  return {
    detections,
    labels: new Int32Array(scene.labels ?? []).map((label) => label - 1),
    planes: listSupports(scene),
  };
}
