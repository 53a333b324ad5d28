import { CircleHelp } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { CommandButton } from './CommandButton';
import { type Command, getKeyLabels, SHORTCUTS, useShortcuts } from './shortcuts';

const GESTURES = {
  Drag: 'Orbit',
  'Right, middle or Ctrl + drag': 'Pan; on a touch screen, two fingers',
  'Wheel or pinch': 'Zoom',
  Click: 'Pick a point or a keypoint',
  'Shift + drag': 'Select points; with Ctrl too, deselect',
  'Double-click': 'Pivot on a point; on empty space, reset',
};

export function Help(): ReactNode {
  const popover = useRef<HTMLDivElement>(null);
  useShortcuts({ help: () => popover.current?.togglePopover() });
  return (
    <>
      <CommandButton command="help" Icon={CircleHelp} popoverTarget="help" />
      <div ref={popover} id="help" popover="auto" role="dialog" aria-label="Help" className="menu help">
        <h2>Mouse</h2>
        <dl>
          {Object.entries(GESTURES).map(([gesture, description]) => (
            <div key={gesture}>
              <dt>{gesture}</dt>
              <dd>{description}</dd>
            </div>
          ))}
        </dl>
        <h2>Keys</h2>
        <dl>
          {Object.entries(SHORTCUTS).map(([command, { description }]) => (
            <div key={command}>
              <dt>
                {getKeyLabels(command as Command).map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{description}</dd>
            </div>
          ))}
        </dl>
        <p className="note">Tab reaches the view, then each cloud’s keypoints, where the arrows step through them.</p>
        {import.meta.env.PROD && (
          <a href="./licences.txt" target="_blank" rel="noopener">
            Licences of the software in this page
          </a>
        )}
      </div>
    </>
  );
}
