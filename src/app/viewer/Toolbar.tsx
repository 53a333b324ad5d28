import { Camera, Maximize, MoveUpRight, RotateCcw, Ruler, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { CommandButton } from '../shell/CommandButton';
import { Segmented } from '../shell/Segmented';
import { useShortcuts } from '../shell/shortcuts';
import type { OrbitCamera } from './orbit-camera';
import { MAX_SIZE_EXPONENT, resizePoints, SIZE_STEP, usePreferences } from './preferences';
import type { Picks } from './use-picks';

interface ToolbarProps {
  orbit?: OrbitCamera;
  /** Titles by name, in the order of their digits. */
  colourings: Record<string, string>;
  colouring: string;
  onColouring: (colouring: string) => void;
  eyeDome: boolean;
  picks: Picks;
  onScreenshot: () => void;
  children?: ReactNode;
}

/** The view's controls, each with its key. */
export function Toolbar(props: ToolbarProps): ReactNode {
  const { orbit, colourings, colouring, onColouring, eyeDome, picks } = props;
  const { sizeExponent, normals } = usePreferences();
  const names = Object.keys(colourings);
  // As in Open3D, 9 is always the normals.
  const getDigit = (name: string): string => (name === 'normals' ? '9' : `${names.indexOf(name) + 1}`);
  const run = {
    fit: () => orbit?.fit(),
    reset: () => orbit?.reset(),
    eyeDome: () => usePreferences.setState({ eyeDome: !eyeDome }),
    normals: () => usePreferences.setState({ normals: !normals }),
    measure: () => picks.setMeasuring(!picks.measuring),
    screenshot: props.onScreenshot,
  };
  useShortcuts({
    ...run,
    colouring: ({ key }) => onColouring(names.find((name) => getDigit(name) === key) ?? colouring),
    pointSize: ({ key }) => resizePoints(sizeExponent + (key === '-' ? -SIZE_STEP : SIZE_STEP)),
  });
  return (
    <div className="toolbar">
      <Segmented
        label="Colour by"
        options={colourings}
        hint={(name) => `Key ${getDigit(name)}`}
        value={colouring}
        onChange={onColouring}
      />
      {props.children}
      <div className="tools">
        <label className="note" title="Point size (+ and −)">
          Size
          <input
            type="range"
            aria-label="Point size"
            min={-MAX_SIZE_EXPONENT}
            max={MAX_SIZE_EXPONENT}
            step={SIZE_STEP}
            value={sizeExponent}
            onChange={(event) => resizePoints(event.target.valueAsNumber)}
          />
        </label>
        <CommandButton command="eyeDome" Icon={Sun} aria-pressed={eyeDome} onClick={run.eyeDome} />
        {colourings.normals && (
          <CommandButton command="normals" Icon={MoveUpRight} aria-pressed={normals} onClick={run.normals} />
        )}
        <CommandButton command="measure" Icon={Ruler} aria-pressed={picks.measuring} onClick={run.measure} />
        <CommandButton command="fit" Icon={Maximize} onClick={run.fit} />
        <CommandButton command="reset" Icon={RotateCcw} onClick={run.reset} />
        <CommandButton command="screenshot" Icon={Camera} onClick={run.screenshot} />
      </div>
    </div>
  );
}
