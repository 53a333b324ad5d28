import { type ReactNode, useEffect, useRef } from 'react';
import { type Size, useSize } from './use-size';

interface FigureProps {
  /** Should keep its identity while the plot stays the same. */
  draw: (size: Size) => Element;
  /** For a plot that does not name itself. */
  label?: string;
  /** Gets the `data-pick` of a mark that was clicked. */
  onPick?: (pick: string) => void;
}

/** An Observable plot that fits its box. */
export function Figure({ draw, label, onPick }: FigureProps): ReactNode {
  const [box, size] = useSize();
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (size.width === 0) return;
    const plot = draw(size);
    plot.role = 'img';
    plot.ariaLabel ??= label ?? null;
    // Plot labels each group of marks with its kind, which is no help to a screen reader, and not valid there.
    for (const group of plot.querySelectorAll('g[aria-label]')) group.removeAttribute('aria-label');
    // A plot that is wider than its box is scrolled with the arrow keys.
    if (Number(plot.getAttribute('width')) > size.width + 1) plot.setAttribute('tabindex', '0');
    plot.addEventListener('click', ({ target }) => {
      const pick = (target as Element).closest('[data-pick]')?.getAttribute('data-pick');
      if (pick) onPick?.(pick);
    });
    container.current?.replaceChildren(plot);
  }, [draw, label, onPick, size]);
  return (
    <div ref={box} className="figure">
      <div ref={container} />
    </div>
  );
}
