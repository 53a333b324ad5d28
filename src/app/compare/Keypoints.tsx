import type { KeyboardEvent, ReactNode } from 'react';
import type { Pixel } from '../viewer/layers';
import { getButtonProps } from '../viewer/marks';

/** More would hide the picture. */
export const DISPLAY_LIMITS = { keypoints: 200, lines: 24 };

export interface KeypointRef {
  side: number;
  keypoint: number;
}

export interface Correspondence {
  from: KeypointRef;
  to: KeypointRef;
  /** Otherwise it is drawn dashed. */
  isInlier: boolean;
}

/** The keypoints and lines of a comparison. */
export interface CorrespondenceGraph {
  /** For each side. */
  shown: number[][];
  lines: Correspondence[];
  listCorrespondences: (keypoint: KeypointRef) => Correspondence[];
  /** Keypoints are smaller, and those without a line fainter. */
  isDense: boolean;
}

export interface KeypointsProps {
  graph: CorrespondenceGraph;
  /** What each side is called. */
  roles: string[];
  picked: KeypointRef | null;
  onPick: (keypoint: KeypointRef | null) => void;
}

/** Keypoints and the lines between them, which cross from pane to pane and so are drawn over the canvas. */
export function Keypoints({
  graph,
  roles,
  picked,
  onPick,
  locate,
}: KeypointsProps & { locate: (keypoint: KeypointRef) => Pixel | null }): ReactNode {
  const { shown, isDense } = graph;
  const lines = picked ? graph.listCorrespondences(picked) : graph.lines;
  const ends = [...lines.flatMap(({ from, to }) => [from, to]), ...(picked ? [picked] : [])];

  const renderKeypoints = (side: number): ReactNode => {
    const joined = new Set(ends.filter((end) => end.side === side).map(({ keypoint }) => keypoint));
    const visible = [...new Set([...shown[side], ...joined])].flatMap((keypoint) => {
      const pixel = locate({ side, keypoint });
      return pixel ? { keypoint, pixel } : [];
    });
    return visible.map(({ keypoint, pixel }, i) => {
      const isPicked = picked?.side === side && picked.keypoint === keypoint;
      return (
        <circle
          key={keypoint}
          {...getButtonProps(() => onPick(isPicked ? null : { side, keypoint }), isPicked)}
          tabIndex={i === 0 ? 0 : -1}
          aria-label={`Keypoint ${keypoint + 1} of ${roles[side]}`}
          className={(picked || isDense) && !joined.has(keypoint) ? 'muted' : undefined}
          cx={pixel[0]}
          cy={pixel[1]}
          r={(isPicked ? 8 : 5.5) - (isDense ? 2.25 : 0)}
        />
      );
    });
  };
  return (
    <g className="keypoints">
      {lines.map(({ from, to, isInlier }) => {
        const [a, b] = [locate(from), locate(to)];
        const key = `${from.keypoint} ${to.side} ${to.keypoint}`;
        return (
          a &&
          b && <line key={key} className={isInlier ? 'inlier' : undefined} x1={a[0]} y1={a[1]} x2={b[0]} y2={b[1]} />
        );
      })}
      {[...shown.keys()].map((side) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons inside
        <g key={side} onKeyDown={moveFocus}>
          {renderKeypoints(side)}
        </g>
      ))}
    </g>
  );
}

/** A side's keypoints are one stop for Tab, and the arrows step through them. */
function moveFocus({ key, target }: KeyboardEvent): void {
  const { nextElementSibling: next, previousElementSibling: previous } = target as Element;
  const neighbour = { ArrowRight: next, ArrowDown: next, ArrowLeft: previous, ArrowUp: previous }[key];
  (neighbour as SVGElement | null)?.focus();
}
