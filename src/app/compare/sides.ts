import type { Vec3 } from '../../data/cloud';
import type { Size } from '../shell/use-size';
import type { Pixel, Project } from '../viewer/layers';
import type { Subject } from './subject';

/** The sides from left to right, for each number of them. A query with two matches stands between them. */
const LAYOUTS = [[], [0], [0, 1], [1, 0, 2]];

export function getLayout(sides: number): number[] {
  return LAYOUTS[sides];
}

/** Of the query, then of its matches. The style sheet has a shade for each theme. */
export function getSideColor(side: number): string {
  return `var(--side-${side})`;
}

export function listRoles({ matches }: Subject): string[] {
  return ['the query', ...matches.map(({ role }) => role)];
}

/** Where a position appears in its side's pane; null if it lies outside. */
export function createPaneProjector(layout: number[], project: Project, { width, height }: Size) {
  return (side: number, position: Vec3): Pixel | null => {
    const pane = layout.indexOf(side);
    const pixel = project(pane, position);
    const inPane = pixel && Math.floor((pixel[0] * layout.length) / width) === pane;
    return inPane && pixel[1] >= 0 && pixel[1] <= height ? pixel : null;
  };
}
