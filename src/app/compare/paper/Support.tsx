import type { ReactNode } from 'react';
import type { FeatureDetails } from '../../../client';
import { createVec3, type Vec3 } from '../../../data/cloud';
import { getVec3 } from '../../../data/framing';
import { range } from '../../../data/lists';
import type { Project } from '../../viewer/layers';
import { createSvgPath } from '../../viewer/marks';
import { getPointPosition } from '../../viewer/transforms';

const RING_STEPS = 64;

interface SupportProps {
  details: FeatureDetails;
  keypoint: number;
  radius: number;
  pane: number;
  project: Project;
}

/** A keypoint's support sphere, as three great circles, and its reference frame. */
export function Support({ details, keypoint, radius, pane, project }: SupportProps): ReactNode {
  const centre = getPointPosition(details, details.keypoints[keypoint]);
  const offsetFromCentre = (direction: Vec3, length: number): Vec3 =>
    createVec3((axis) => centre[axis] + length * direction[axis]);
  const rings = range(3).map((normal) =>
    range(RING_STEPS + 1).map((step) => {
      const angle = (2 * Math.PI * step) / RING_STEPS;
      return offsetFromCentre(
        createVec3((axis) => [0, Math.cos(angle), Math.sin(angle)][(axis + normal) % 3]),
        radius,
      );
    }),
  );
  return (
    <g className="support">
      <path d={createSvgPath(project, pane, rings)} />
      {[...'xyz'].map((name, axis) => {
        const direction = getVec3(details.frames, 3 * keypoint + axis);
        const label = direction.some(Boolean) && project(pane, offsetFromCentre(direction, 0.8 * radius));
        return (
          label && (
            <g key={name} className={`axis-${name}`}>
              <path d={createSvgPath(project, pane, [[centre, offsetFromCentre(direction, 0.7 * radius)]])} />
              <text x={label[0]} y={label[1]}>
                {name}
              </text>
            </g>
          )
        );
      })}
    </g>
  );
}
