import claimPointsKernel, { Claim as Layout } from '#shaders/verification/claim_points.wgsl';
import type { Pose } from '../data/pose';
import type { Scope } from '../gpu/scope';

export interface Claim {
  /** Takes the scan's `positions` into the template's frame. */
  pose: Pose;
  templateIndex: number;
  /** Of the thing from the sensor, in metres. */
  depth: number;
}

/**
 * Adds to each of `pointLabels`, above its low byte, the index plus 1 of the first claim that covers the point, and reads
 * them back.
 */
export function claimPoints(
  scope: Scope,
  scan: { points: GPUBuffer; pointLabels: GPUBuffer; pointCount: number },
  templates: GPUBuffer,
  claims: Claim[],
): Promise<Uint32Array> {
  const words = new Float32Array(Layout.words * claims.length);
  const integers = new Uint32Array(words.buffer);
  for (const [c, { pose, templateIndex, depth }] of claims.entries()) {
    words.set(pose, Layout.words * c);
    integers[Layout.words * c + Layout.offsets.templateIndex] = templateIndex;
    words[Layout.words * c + Layout.offsets.depth] = depth;
  }
  const args = { ...scan, templates, claims: scope.upload(words), claimCount: claims.length };
  if (claims.length > 0)
    scope.dispatch(claimPointsKernel, args, { threads: scan.pointCount, cost: 60 * claims.length });
  return scope.readWords(scan.pointLabels, scan.pointCount);
}
