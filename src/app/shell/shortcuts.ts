import { useEffect, useEffectEvent } from 'react';

interface Shortcut {
  /** As `KeyboardEvent.key` names them, letters in lower case. */
  keys: string[];
  /** What the help sheet shows, where that is not the keys themselves. */
  keyLabels?: string[];
  description: string;
  /** Its keys have their own meaning on other controls, so it needs the focus to be on the 3D view, or nowhere. */
  needsView?: boolean;
}

const ARROWS = ['ArrowLeft', 'ArrowUp', 'ArrowRight', 'ArrowDown'];

/** Every key of the page. The help sheet and the buttons' hints are made from it. */
export const SHORTCUTS = {
  move: { keys: ARROWS, keyLabels: ['←', '↑', '→', '↓'], description: 'Orbit; with Shift, pan', needsView: true },
  zoom: { keys: ['PageUp', 'PageDown'], description: 'Zoom in, out', needsView: true },
  pick: { keys: ['Enter'], description: 'Pick the point in the middle', needsView: true },
  fit: { keys: ['f'], description: 'Fit the clouds' },
  reset: { keys: ['r'], description: 'Reset to the sensor’s view' },
  pointSize: { keys: ['+', '=', '-'], keyLabels: ['+', '−'], description: 'Larger, smaller points' },
  colouring: { keys: [...'123456789'], keyLabels: ['1 … 9'], description: 'Colour, x, y, z, depth, …, normals' },
  eyeDome: { keys: ['l'], description: 'Eye-dome lighting' },
  normals: { keys: ['n'], description: 'Draw normals as lines' },
  measure: { keys: ['m'], description: 'Measure between two points' },
  screenshot: { keys: ['p'], description: 'Save a screenshot' },
  clear: { keys: ['Escape'], keyLabels: ['Esc'], description: 'Clear what is picked or selected' },
  play: { keys: ['k'], description: 'Play or pause a recording' },
  previous: { keys: [','], description: 'Previous frame' },
  next: { keys: ['.'], description: 'Next frame' },
  theme: { keys: ['t'], description: 'Switch between light and dark' },
  help: { keys: ['h', '?'], description: 'Help with keys and mouse' },
} satisfies Record<string, Shortcut>;

export type Command = keyof typeof SHORTCUTS;

export function getKeyLabels(command: Command): string[] {
  const { keys, keyLabels }: Shortcut = SHORTCUTS[command];
  return keyLabels ?? keys.map((key) => (key.length === 1 ? key.toUpperCase() : key));
}

/** Runs commands when their keys are pressed, unless the user is typing or in a dialog. */
export function useShortcuts(handlers: Partial<Record<Command, (event: KeyboardEvent) => void>>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    const typing = target.closest(
      'dialog, select, textarea, input:not([type="range"], [type="checkbox"], [type="radio"])',
    );
    const dismissing = event.key === 'Escape' && document.querySelector(':popover-open');
    if (typing || dismissing || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    for (const [command, handle] of Object.entries(handlers)) {
      const { keys, needsView }: Shortcut = SHORTCUTS[command as Command];
      if (!keys.includes(key) || (needsView && !target.matches('body, .viewer canvas'))) continue;
      event.preventDefault();
      handle(event);
    }
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}
