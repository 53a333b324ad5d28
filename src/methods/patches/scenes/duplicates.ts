// Tells several instances of an object from several claims to one instance.
import type { Vec3 } from '../../../data/cloud';
import { computeSquaredDistance } from '../../../data/framing';
import { applyPose, computeDisplacement, invertPose, type Pose } from '../../../data/pose';
import type { Hypothesis } from '../hypotheses';
import type { Model } from '../model';
import type { AcceptedHypothesis } from './suppression';

/** In metres. Two instances lie farther apart, unless they are thinner than this. */
const MAX_DISPLACEMENT = 0.015;

export interface PlacedClaim {
  model: Model;
  objectPose: Pose | null;
  /** A point of the claimed surface. */
  centre: Vec3;
}

/** False if a sweep of `own` has slid the view onto one of `others`, as along a row of equal boxes. */
export function isOwnPose({ centre }: Hypothesis, own: AcceptedHypothesis, others: AcceptedHypothesis[]): boolean {
  const getDistance = ({ hypothesis }: AcceptedHypothesis): number => computeSquaredDistance(centre, hypothesis.centre);
  return others.every((other) => getDistance(other) >= getDistance(own));
}

/**
 * Views of two sides of one thing share no surface, so both are accepted, but they agree on the object's pose. This gives
 * the points of the later claims to the first. `pairs` are as `claimPoints` returns them.
 */
export function mergeDuplicates(pairs: Uint32Array, claims: PlacedClaim[]): void {
  const owners = claims.map((claim) => claims.findIndex((other) => other === claim || isSameInstance(claim, other)));
  if (owners.every((owner, claim) => owner === claim)) return;
  for (let i = 0; i < pairs.length; i++)
    if (pairs[i] >= 256) pairs[i] = 256 * (owners[(pairs[i] >> 8) - 1] + 1) + (pairs[i] % 256);
}

function isSameInstance({ model, objectPose, centre }: PlacedClaim, other: PlacedClaim): boolean {
  if (model !== other.model || !objectPose || !other.objectPose) return false;
  return (
    computeDisplacement(objectPose, other.objectPose, applyPose(invertPose(objectPose), centre)) < MAX_DISPLACEMENT
  );
}
