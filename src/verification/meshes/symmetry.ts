// Among the poses of a symmetric mesh, the most upright is chosen, so that noise does not change the choice.
import { createVec3, type Vec3 } from '../../data/cloud';
import { cross, dot, normalizeVec3 } from '../../data/framing';
import { range, sum } from '../../data/lists';
import { composePoses, createTranslation, IDENTITY, type Pose } from '../../data/pose';
import type { MeshSurface } from './surface';

/** A surface of revolution resists a turn about its axis by less than this, over its mean squared distance from the axis. A prism of 18 sides does. */
const MAX_REVOLUTION_MOMENT = 0.012;
/** The share of the surface that a symmetry keeps. The dents of a scanned can do not break its symmetry about its axis. */
const MIN_OVERLAP = { spin: 0.3, other: 0.997 };
const SPIN_COSINE = 0.995;
const UPRIGHT: Pose = [1, 0, 0, 0, 0, -0.6, -0.8, 0, 0, 0.8, -0.6, 0, 0, 0, 0, 1];

type Shape = Pick<MeshSurface, 'turnMoments' | 'spread'>;

/** A motion of a mesh onto itself, with the share of the surface that it keeps. */
export interface Motion {
  pose: Pose;
  overlap: number;
}

/** The first of `motions` is the identity, whose overlap shows what the grid can resolve. */
export function selectSymmetries(shape: Shape, motions: Motion[]): Pose[] {
  const axis = findRevolutionAxis(shape);
  return motions
    .filter(({ pose, overlap }) => {
      const isSpin = isSphere(shape) || (axis && computeAxisCosine(pose, axis) > SPIN_COSINE);
      return overlap >= MIN_OVERLAP[isSpin ? 'spin' : 'other'] * motions[0].overlap;
    })
    .map(({ pose }) => pose);
}

/** Takes a pose in a camera's frame to the most upright one in which the mesh has the same shape. */
export function findUprightPose(model: Shape & { symmetries: Pose[] }, pose: Pose): Pose {
  if (isSphere(model)) return composePoses(createTranslation(createVec3((axis) => pose[4 * axis + 3])), UPRIGHT);
  const axis = findRevolutionAxis(model);
  const candidates = axis
    ? [IDENTITY, model.symmetries.find((motion) => computeAxisCosine(motion, axis) < 0) ?? IDENTITY].map((motion) =>
        turnUpright(composePoses(pose, motion), axis),
      )
    : model.symmetries.map((motion) => composePoses(pose, motion));
  return candidates.reduce((a, b) => (computeUprightness(b) > computeUprightness(a) ? b : a));
}

function isSphere({ turnMoments }: Shape): boolean {
  return turnMoments[0] + turnMoments[4] + turnMoments[8] < MAX_REVOLUTION_MOMENT;
}

/** It is nearly a null vector of the moments, so it is perpendicular to their rows. */
function findRevolutionAxis({ turnMoments, spread }: Shape): Vec3 | undefined {
  const rows = range(3).map((row) => createVec3((column) => turnMoments[3 * row + column]));
  const [longest] = rows.map((row, i) => cross(row, rows[(i + 1) % 3])).sort((a, b) => dot(b, b) - dot(a, a));
  const axis = normalizeVec3(longest);
  const moment = computeQuadraticForm(turnMoments, axis);
  const squaredDistance = 1 - computeQuadraticForm(spread, axis);
  return moment < MAX_REVOLUTION_MOMENT * squaredDistance ? axis : undefined;
}

function computeQuadraticForm(matrix: number[], vector: Vec3): number {
  return sum(matrix.map((value, k) => value * vector[k % 3] * vector[Math.floor(k / 3)]));
}

function computeAxisCosine(motion: Pose, axis: Vec3): number {
  return sum(axis.map((value, row) => value * dot(motion.slice(4 * row), axis)));
}

/** Uprightness is a sinusoid of the angle about `axis`, so three angles give its maximum. */
function turnUpright(pose: Pose, axis: Vec3): Pose {
  const turn = (angle: number): Pose => composePoses(pose, createTurn(axis, angle));
  const [zero, quarter, half] = range(3).map((i) => computeUprightness(turn((i * Math.PI) / 2)));
  return turn(Math.atan2(2 * quarter - zero - half, zero - half));
}

/** At most 1, where the mesh's z axis points up and its x axis to the right, for a camera that looks 37° down. */
export function computeUprightness(pose: Pose): number {
  return sum(range(3).map((row) => UPRIGHT[4 * row + 2] * pose[4 * row + 2])) * 0.9 + 0.1 * pose[0];
}

export function createTurn([x, y, z]: Vec3, angle: number): Pose {
  const skew = [0, -z, y, 0, z, 0, -x, 0, -y, x, 0, 0, 0, 0, 0, 0];
  const squared = composePoses(skew, skew);
  return IDENTITY.map((value, i) => value + Math.sin(angle) * skew[i] + (1 - Math.cos(angle)) * squared[i]);
}
