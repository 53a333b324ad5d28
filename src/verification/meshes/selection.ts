import keepBestKernel from '#shaders/meshes/keep_best.wgsl';
import suppressKernel from '#shaders/meshes/suppress.wgsl';
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import type { Scope } from '../../gpu/scope';

/** Poses within this many diameters and radians are one. */
const DUPLICATES = { maxDistance: 0.06, maxAngle: 0.2, penalty: 0 };
/** Poses whose centres lie within this many diameters are at one location. */
const LOCATION = { maxDistance: 0.25, maxAngle: Math.PI };

export interface Selection {
  /** The diameter of each group's mesh. */
  diameters: number[];
  /** A multiple of 32. */
  groupSize: number;
  /** How many hypotheses of each group may be in use. By default, all. */
  usedCounts?: number[];
  keptCount: number;
  /** The factor on a score for each better pose at its location, which leaves room for other instances. */
  locationPenalty?: number;
}

/** Keeps the best distinct poses of each group of `starts`, best first. */
export function selectDistinct(scope: Scope, starts: GPUBuffer, selection: Selection): GPUBuffer {
  const { diameters, groupSize, keptCount, locationPenalty: penalty } = selection;
  const threads = diameters.length * groupSize;
  const groups = diameters.flatMap((diameter, i) => [diameter, selection.usedCounts?.[i] ?? groupSize]);
  const args = { groupSize, keptCount, groups: scope.upload(Float32Array.from(groups)) };
  const ranked = [DUPLICATES, ...(penalty ? [{ ...LOCATION, penalty }] : [])].reduce((starts, rule) => {
    const hypotheses = scope.createBuffer(Hypothesis.words * threads);
    scope.dispatch(suppressKernel, { ...args, ...rule, starts, hypotheses }, { threads, cost: 20 * groupSize });
    return hypotheses;
  }, starts);
  const hypotheses = scope.createBuffer(Hypothesis.words * keptCount * diameters.length);
  scope.dispatch(keepBestKernel, { ...args, starts, ranked, hypotheses }, { threads, cost: 4 * groupSize });
  return hypotheses;
}
