import { type ReactNode, useCallback, useState } from 'react';
import { createVec3, type Vec3 } from '../../data/cloud';
import { computeSquaredDistance } from '../../data/framing';
import { range } from '../../data/lists';
import { formatLength } from '../../data/quantities';
import { shortenName } from '../shell/text';
import type { Box, PickedPoint, Pixel, Project } from './layers';
import { toMatrix, transformPoint } from './transforms';

/** SVG path data for lines through positions in a pane. A line breaks off where it passes behind the camera. */
export function createSvgPath(project: Project, pane: number, lines: Vec3[][]): string {
  const step = (pixel: Pixel | null, i: number, all: (Pixel | null)[]): string =>
    pixel ? `${all[i - 1] ? 'L' : 'M'}${pixel}` : '';
  return lines.flatMap((line) => line.map((position) => project(pane, position)).map(step)).join('');
}

/** The labels come last, so that no edge crosses one. Each stands on its box's top face. */
export function BoxMarks({ boxes, pane, project }: { boxes: Box[]; pane: number; project: Project }): ReactNode {
  const getStyle = ({ color, selected, dashed: faint }: Box) => ({
    color,
    className: `box ${selected ? 'selected' : faint ? 'faint' : ''}`,
  });
  return (
    <>
      {[...boxes.entries()].map(([index, box]) => (
        <g key={index} {...getStyle(box)}>
          <path d={createSvgPath(project, pane, listEdges(box))} />
        </g>
      ))}
      {[...boxes.entries()].map(([index, box]) => {
        const { label, min, max, pose, selected = false, onSelect } = box;
        const top = project(
          pane,
          transformPoint(toMatrix(pose), [(min[0] + max[0]) / 2, max[1], (min[2] + max[2]) / 2]),
        );
        return (
          top && (
            <g
              key={index}
              {...getStyle(box)}
              transform={`translate(${top[0]},${top[1] - 10})`}
              {...(onSelect && getButtonProps(onSelect, selected))}
            >
              <BoxLabel key={label} text={shortenName(label)} />
            </g>
          )
        );
      })}
    </>
  );
}

function listEdges({ min, max, pose }: Box): Vec3[][] {
  const matrix = toMatrix(pose);
  const corners = range(8).map((i) =>
    transformPoint(
      matrix,
      createVec3((axis) => ((i >> axis) & 1 ? max : min)[axis]),
    ),
  );
  return corners.flatMap((corner, i) => [1, 2, 4].filter((bit) => !(i & bit)).map((bit) => [corner, corners[i | bit]]));
}

/** SVG gives text no background. */
function BoxLabel({ text }: { text: string }): ReactNode {
  const [width, setWidth] = useState(0);
  const measure = useCallback(
    (element: SVGTextElement | null) => setWidth((element?.getComputedTextLength() ?? 0) + 14),
    [],
  );
  return (
    <>
      <rect x={-width / 2} y={-9} width={width} height={18} rx={9} />
      <text ref={measure}>{text}</text>
    </>
  );
}

/** SVG has no button element. */
export function getButtonProps(
  press: (modifiers: { shiftKey: boolean }) => void,
  pressed: boolean,
): React.SVGAttributes<SVGElement> {
  return {
    role: 'button',
    tabIndex: 0,
    'aria-pressed': pressed,
    onClick: press,
    onKeyDown: (event) => (event.key === 'Enter' || event.key === ' ') && press(event),
  };
}

export function formatPickDistance([from, to]: PickedPoint[]): string {
  return formatLength(Math.sqrt(computeSquaredDistance(from.position, to.position)));
}

/** A ring on each picked point, and the distance between two. */
export function PickMarks({ picks, project }: { picks: PickedPoint[]; project: Project }): ReactNode {
  const [from, to] = picks.map(({ pane, position }) => project(pane, position));
  const createRingPath = (pixel?: Pixel | null): string =>
    pixel ? `M${pixel}m-5,0a5,5 0 0 0 10,0a5,5 0 0 0 -10,0` : '';
  const path = `${createRingPath(from)}${createRingPath(to)}${from && to ? `M${from}L${to}` : ''}`;
  return (
    <g className="picks">
      <path className="halo" d={path} />
      <path d={path} />
      {from && to && (
        <text x={(from[0] + to[0]) / 2} y={(from[1] + to[1]) / 2 - 10}>
          {formatPickDistance(picks)}
        </text>
      )}
    </g>
  );
}
