import { range, sum } from '../../data/lists';
import type { Pose } from '../../data/pose';

/** In metres. A map of one spot is not magnified beyond this. */
const MIN_EXTENT = 0.6;
/** As a fraction of the extent, on each side. */
const MARGIN = 0.14;

/** A camera seen from above, in the units of a plan whose y runs down. */
export interface PlanCamera {
  x: number;
  y: number;
  /** Of its optical axis, in degrees clockwise from the plan's x. */
  heading: number;
}

export interface Plan {
  /** The names of the map's axes that run to the right and upwards. */
  axisNames: [string, string];
  unitsPerMetre: number;
  project(cameraPose: Pose): PlanCamera;
}

/** A view from above that holds all `cameraPoses`. Up is the map's axis that is nearest to the top of their images. */
export function createPlan(cameraPoses: Pose[], width: number, height: number): Plan {
  const up = range(3).map((axis) => -sum(cameraPoses.map((pose) => pose[4 * axis + 1])));
  const [upAxis] = range(3).sort((a, b) => Math.abs(up[b]) - Math.abs(up[a]));
  // In this order the plan is not mirrored.
  const axes = (up[upAxis] > 0 ? [1, 2] : [2, 1]).map((step) => (upAxis + step) % 3);
  const limits = axes.map((axis) => {
    const values = cameraPoses.map((pose) => pose[4 * axis + 3]).sort((a, b) => a - b);
    return [values[0], values[values.length - 1]];
  });
  const [extentX, extentY] = limits.map(([low, high]) => Math.max(MIN_EXTENT, high - low));
  const unitsPerMetre = (1 - 2 * MARGIN) * Math.min(width / extentX, height / extentY);
  return {
    axisNames: ['xyz'[axes[0]], 'xyz'[axes[1]]],
    unitsPerMetre,
    project(pose) {
      const [right, forward] = axes.map((axis, i) => unitsPerMetre * (pose[4 * axis + 3] - sum(limits[i]) / 2));
      const heading = (-180 / Math.PI) * Math.atan2(pose[4 * axes[1] + 2], pose[4 * axes[0] + 2]);
      return { x: width / 2 + right, y: height / 2 - forward, heading };
    },
  };
}
