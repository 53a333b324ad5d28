import claimPointsKernel, { Claim as Layout } from '#shaders/meshes/claim_points.wgsl';
import { composePoses, invertPose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import type { UploadedScan } from '../range-image';
import type { MeshHypothesis } from './verify';

/** In tolerances. Points at an edge are noisier than those that confirm a pose. */
const CLAIM_DISTANCE = 1.3;

/** For each point of `scan`, the index plus 1 of the hypothesis on whose surface it lies, or 0. It takes one wait. */
export function claimMeshPoints(scope: Scope, scan: UploadedScan, hypotheses: MeshHypothesis[]): Promise<Uint32Array> {
  const { batch, index, pointLabels } = scan;
  const pointCount = batch.counts[index];
  const args = {
    points: batch.buffers.points,
    firstPoint: batch.starts[index],
    pointCount,
    pointLabels: pointLabels ?? batch.buffers.points,
    labelCount: pointLabels ? pointCount : 0,
    owners: scope.createBuffer(pointCount),
  };
  for (const [models, group] of Map.groupBy(hypotheses.entries(), ([, { model }]) => model.models)) {
    const words = new Float32Array(Layout.words * group.length);
    const integers = new Uint32Array(words.buffer);
    for (const [c, [h, { pose, image, model, tolerance }]] of group.entries()) {
      words.set(composePoses(invertPose(pose), image.camera.pose), Layout.words * c);
      integers.set([model.modelIndex, h + 1], Layout.words * c + Layout.offsets.modelIndex);
      words[Layout.words * c + Layout.offsets.tolerance] = CLAIM_DISTANCE * tolerance;
    }
    const claims = { models, claims: scope.upload(words), claimCount: group.length };
    scope.dispatch(claimPointsKernel, { ...args, ...claims }, { threads: pointCount, cost: 200 + 30 * group.length });
  }
  return scope.readWords(args.owners, pointCount);
}
