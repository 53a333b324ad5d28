import { type ComponentProps, useRef, useState } from 'react';
import type { CloudRenderer } from './cloud-renderer';
import type { Pane, PickedPoint, Pixel } from './layers';

/** In pixels. A press that moves farther is a drag. */
const CLICK_TOLERANCE = 4;

type Modifiers = Pick<KeyboardEvent, 'shiftKey' | 'ctrlKey' | 'metaKey'>;
export type OnPick = (picked: PickedPoint | null, modifiers: Modifiers) => void;

export interface Picks {
  /** One point, or the two ends of a measurement. */
  points: PickedPoint[];
  measuring: boolean;
  setMeasuring: (measuring: boolean) => void;
  pickAt: (pixel: Pixel, modifiers: Modifiers) => void;
  /** For the canvas. */
  handlers: ComponentProps<'canvas'>;
}

export function getEventPixel({ nativeEvent }: React.MouseEvent): Pixel {
  return [nativeEvent.offsetX, nativeEvent.offsetY];
}

export function isDrag(from: Pixel, to: Pixel): boolean {
  return Math.hypot(to[0] - from[0], to[1] - from[1]) > CLICK_TOLERANCE;
}

/** What clicks on the canvas do. Picks are discarded when their clouds change. */
export function usePicks(renderer: CloudRenderer | null, panes: Pane[], onPick?: OnPick): Picks {
  const [picks, setPicks] = useState<(PickedPoint & { on: unknown })[]>([]);
  const [measuring, setMeasuring] = useState(false);
  const pressed = useRef<Pixel>([0, 0]);
  const getCloud = ({ pane, layer }: PickedPoint): unknown => panes[pane]?.layers[layer]?.cloud;
  const points = picks.filter((pick) => pick.on === getCloud(pick));

  const pickAt = async (pixel: Pixel, modifiers: Modifiers): Promise<void> => {
    const picked = (await renderer?.pick(pixel)) ?? null;
    if (measuring && !picked) return;
    const continues = measuring && points.length === 1 && points[0].pane === picked?.pane;
    setPicks(picked ? [...(continues ? points : []), { ...picked, on: getCloud(picked) }] : []);
    if (!measuring) onPick?.(picked, modifiers);
  };
  const handlers: Picks['handlers'] = {
    onPointerDown(event) {
      pressed.current = getEventPixel(event);
    },
    onClick(event) {
      if (!isDrag(pressed.current, getEventPixel(event)) && event.detail < 2) void pickAt(getEventPixel(event), event);
    },
    async onDoubleClick(event) {
      const picked = await renderer?.pick(getEventPixel(event));
      if (picked) renderer?.pivotOn(picked);
      else renderer?.orbit.reset();
    },
  };
  const restart = (next: boolean): void => {
    setMeasuring(next);
    setPicks([]);
  };
  return { points, measuring, setMeasuring: restart, pickAt, handlers };
}
