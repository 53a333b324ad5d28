import { type ComponentProps, useMemo, useState } from 'react';
import type { Cloud } from '../../data/cloud';
import type { CloudRenderer } from './cloud-renderer';
import type { Pane, Pixel, Selection } from './layers';
import { selectPoints } from './picking';
import { getEventPixel, isDrag } from './use-picks';

export interface SelectionProps {
  onSelect?: (selection: Selection | null) => void;
  /** The flags that the caller takes to be selected. If it is given, any other selection is discarded. */
  selected?: Uint8Array | null;
}

interface SelectionState {
  selection: Selection | null;
  /** The panes, with the selected points highlighted. */
  panes: Pane[];
  /** The corners of the rectangle that is being dragged. */
  corners: Pixel[] | null;
  clear: () => void;
  /** For the canvas. */
  handlers: ComponentProps<'canvas'>;
}

/** Shift and a drag add points of a pane's first layer; with Ctrl too, they remove. A selection ends with its cloud. */
export function useSelection(
  renderer: CloudRenderer | null,
  given: Pane[],
  { onSelect, selected: controlledFlags }: SelectionProps,
): SelectionState {
  const [lastSelection, setLastSelection] = useState<(Selection & { on: Cloud }) | null>(null);
  const [corners, setCorners] = useState<Pixel[] | null>(null);
  const selection =
    lastSelection &&
    lastSelection.on === given[lastSelection.pane]?.layers[0].cloud &&
    (controlledFlags === undefined || controlledFlags === lastSelection.flags)
      ? lastSelection
      : null;
  const panes = useMemo(() => (selection ? highlightSelection(given, selection) : given), [given, selection]);
  const change = (next: typeof lastSelection): void => {
    setLastSelection(next);
    onSelect?.(next);
  };
  const handlers: SelectionState['handlers'] = {
    onPointerDownCapture(event) {
      const selects = event.shiftKey && event.button === 0;
      renderer?.orbit.setLocked(selects);
      if (!selects) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      setCorners([getEventPixel(event), getEventPixel(event)]);
    },
    onPointerMove: (event) => corners && setCorners([corners[0], getEventPixel(event)]),
    async onLostPointerCapture({ ctrlKey, metaKey }) {
      renderer?.orbit.setLocked(false);
      setCorners(null);
      if (!renderer || !corners || !isDrag(corners[0], corners[1])) return;
      const pane = renderer.getPaneAt(corners[0]);
      const before = selection?.pane === pane ? selection.flags : undefined;
      const selected = await selectPoints(renderer.listPickTargets(pane)[0], corners, before, !ctrlKey && !metaKey);
      change(selected.count > 0 ? { ...selected, pane, on: given[pane].layers[0].cloud } : null);
    },
  };
  return { selection, panes, corners, clear: () => change(null), handlers };
}

function highlightSelection(panes: Pane[], { pane, flags }: Selection): Pane[] {
  const { layers } = panes[pane];
  const first = { ...layers[0], highlights: (point: number) => flags[point] === 1 };
  return panes.with(pane, { ...panes[pane], layers: layers.with(0, first) });
}
