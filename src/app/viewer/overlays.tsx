import { type ReactNode, useId } from 'react';
import { createVec3, type Vec3 } from '../../data/cloud';
import { formatLength } from '../../data/quantities';
import { COLOR_RAMP } from './color-ramp';
import type { Pixel } from './layers';
import { roundLengthDown } from './units';

const MAX_BAR_WIDTH = 130;
const AXIS_LENGTH = 20;
const LEGEND_WIDTH = 190;

/** `position` is its right end. */
export function ScaleBar({ position, metresPerPixel }: { position: Pixel; metresPerPixel: number }): ReactNode {
  const length = roundLengthDown(MAX_BAR_WIDTH * metresPerPixel);
  return (
    <g className="scale-bar" transform={`translate(${position})`}>
      <path d={`M0,-5v5h${-length / metresPerPixel}v-5`} />
      <text y={-11} textAnchor="end">{`${formatLength(length)} at the pivot`}</text>
    </g>
  );
}

/** The directions of a pane's own x, y and z. */
export function Axes({
  position,
  toCameraDirection,
}: {
  position: Pixel;
  toCameraDirection: (direction: Vec3) => Vec3;
}): ReactNode {
  const axes = [...'xyz'].map((name, axis) => ({
    name,
    direction: toCameraDirection(createVec3((i) => Number(i === axis))),
  }));
  return (
    <g className="axes" transform={`translate(${position})`}>
      {axes
        .sort((a, b) => a.direction[2] - b.direction[2])
        .map(({ name, direction: [right, up] }) => (
          <g key={name} className={`axis-${name}`}>
            <path d={`M0,0l${AXIS_LENGTH * right},${-AXIS_LENGTH * up}`} />
            <text {...getLabelPosition(right, up)}>{name}</text>
          </g>
        ))}
    </g>
  );
}

/** The name of an axis that is seen end on stands clear of the others' lines. */
function getLabelPosition(right: number, up: number): { x: number; y: number } {
  return Math.hypot(right, up) < 0.3 ? { x: -7, y: -8 } : { x: (AXIS_LENGTH + 8) * right, y: -(AXIS_LENGTH + 8) * up };
}

/** `position` is its right end. */
export function Legend({ position, ends }: { position: Pixel; ends: [string, string] }): ReactNode {
  const gradient = useId();
  return (
    <g className="legend" transform={`translate(${position})`}>
      <linearGradient id={gradient}>
        {COLOR_RAMP.map((stop, i) => (
          <stop key={`${stop}`} offset={i / (COLOR_RAMP.length - 1)} stopColor={`rgb(${stop})`} />
        ))}
      </linearGradient>
      <rect x={-LEGEND_WIDTH} y={-6} width={LEGEND_WIDTH} height={6} rx={3} fill={`url(#${gradient})`} />
      <text x={-LEGEND_WIDTH} y={-11}>
        {ends[0]}
      </text>
      <text y={-11} textAnchor="end">
        {ends[1]}
      </text>
    </g>
  );
}
