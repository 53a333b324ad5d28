import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { useShortcuts } from '../shell/shortcuts';
import { type Size, useSize } from '../shell/use-size';
import { createColorScheme, lacksColor, listColourings } from './colouring';
import type { Pane, Project, Scale } from './layers';
import { BoxMarks, PickMarks } from './marks';
import { Axes, Legend, ScaleBar } from './overlays';
import { usePreferences } from './preferences';
import { Readout } from './Readout';
import { saveScreenshot } from './screenshot';
import { Toolbar } from './Toolbar';
import { type OnPick, usePicks } from './use-picks';
import { useRenderer } from './use-renderer';
import { type SelectionProps, useSelection } from './use-selection';

const NO_SCALES = {};
const MARGIN = 16;
/** How far an arrow key orbits, in radians, and pans, in pixels. */
const STEP = { turn: Math.PI / 18, pan: 30, zoom: 1.2 };
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface CloudViewProps extends SelectionProps {
  /** The file name of a screenshot. */
  name: string;
  /** The camera is reset when this changes, and is kept when only the panes do. */
  resetKey: unknown;
  /** From left to right. They and the scales should keep their identity while they stay the same. */
  panes: Pane[];
  /** Colourings by the layers' scalars, beside those that every view has. */
  scales?: Record<string, Scale>;
  /** `rgb`, `x`, `y`, `z`, `depth`, `normals`, or the name of a scale. */
  colouring: string;
  onColouring: (colouring: string) => void;
  /** Gets null for a click on empty space. */
  onPick?: OnPick;
  /** Draws SVG over the clouds, in every frame. It is in screenshots too. */
  renderOverlay?: (project: Project, size: Size) => ReactNode;
  /** More controls for the toolbar. */
  tools?: ReactNode;
  /** Laid over the view. */
  children?: ReactNode;
}

/** Clouds in 3D, with all that one needs to look at them: orbiting, colourings, picking, measuring, screenshots. */
export function CloudView(props: CloudViewProps): ReactNode {
  const { name, resetKey, scales = NO_SCALES, colouring } = props;
  const [box, size] = useSize();
  const [canvas, renderer, image] = useRenderer();
  const overlay = useRef<SVGSVGElement>(null);
  const { panes, selection, corners, ...selecting } = useSelection(renderer, props.panes, props);
  const picks = usePicks(renderer, panes, props.onPick);
  const { sizeExponent, normals, ...preferred } = usePreferences();
  const eyeDome = preferred.eyeDome ?? lacksColor(panes);
  const colorScheme = useMemo(() => createColorScheme(colouring, panes, scales), [colouring, panes, scales]);
  const { width, height } = size;
  const paneWidth = width / panes.length;

  useEffect(() => renderer?.resize(size), [renderer, size]);
  useEffect(() => renderer?.setPanes(panes, colorScheme), [renderer, panes, colorScheme]);
  useEffect(
    () => renderer?.setOptions({ pointSize: 2 ** sizeExponent, eyeDome, normals }),
    [renderer, sizeExponent, eyeDome, normals],
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new subject is the reason to reset
  useEffect(() => renderer?.orbit.reset(), [renderer, resetKey]);
  useShortcuts({
    move({ key, shiftKey }) {
      const [right, down] = DIRECTIONS[key];
      if (shiftKey) renderer?.orbit.pan(STEP.pan * right, STEP.pan * down);
      else renderer?.orbit.rotate(STEP.turn * right, STEP.turn * down);
    },
    zoom: ({ key }) => renderer?.orbit.zoom(key === 'PageUp' ? STEP.zoom : 1 / STEP.zoom),
    pick: (event) => picks.pickAt([paneWidth / 2, height / 2], event),
    clear() {
      picks.setMeasuring(false);
      selecting.clear();
    },
  });

  const project: Project = (pane, position) => renderer?.project(pane, position) ?? null;
  const takeScreenshot = (): void =>
    renderer?.capture((drawn) => overlay.current && saveScreenshot(name, drawn, overlay.current));
  return (
    <div className="cloud-view">
      <div ref={box} className="viewer" aria-busy={!image?.complete}>
        <canvas
          ref={canvas}
          tabIndex={0}
          role="img"
          aria-label={`${name} in 3D. The arrow keys orbit, and H lists the others.`}
          className={picks.measuring ? 'measuring' : undefined}
          {...picks.handlers}
          {...selecting.handlers}
        />
        {renderer && image && (
          <svg ref={overlay} className="overlay" width={width} height={height} aria-label="Annotations">
            {props.renderOverlay?.(project, size)}
            {[...panes.entries()].map(([pane, { boxes = [] }]) => (
              <g key={pane}>
                <BoxMarks boxes={boxes} pane={pane} project={project} />
                <Axes
                  position={[pane * paneWidth + 42, height - 42]}
                  toCameraDirection={(axis) => renderer.toCameraDirection(pane, axis)}
                />
              </g>
            ))}
            <PickMarks picks={picks.points} project={project} />
            {corners && (
              <path className="rectangle" d={`M${corners[0]}H${corners[1][0]}V${corners[1][1]}H${corners[0][0]}z`} />
            )}
            <path className="crosshair" d={`M${paneWidth / 2},${height / 2}m-8,0h16m-8,-8v16`} />
            <ScaleBar position={[width - MARGIN, height - MARGIN]} metresPerPixel={renderer.metresPerPixel} />
            {colorScheme.legend && (
              <Legend position={[width - MARGIN, height - MARGIN - 36]} ends={colorScheme.legend} />
            )}
          </svg>
        )}
        {props.children}
        <Readout
          panes={panes}
          selected={selection?.count}
          picks={picks.points}
          measuring={picks.measuring}
          hint={colorScheme.hint}
        />
      </div>
      <Toolbar
        orbit={renderer?.orbit}
        colourings={listColourings(panes, scales)}
        colouring={colouring}
        onColouring={props.onColouring}
        eyeDome={eyeDome}
        picks={picks}
        onScreenshot={takeScreenshot}
      >
        {props.tools}
      </Toolbar>
    </div>
  );
}
