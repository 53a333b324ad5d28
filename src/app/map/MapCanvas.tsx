import { Copy, Maximize, TriangleAlert, ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { LabelOutlier, MapPoint } from '../../client';
import { getLabelKey } from '../../data/view';
import { Thumbnail } from '../shell/Thumbnail';
import { useSize } from '../shell/use-size';
import type { ScanItem } from '../store/state';
import { FULL_VIEWPORT, projectToPixels, selectNonOverlapping, TILE_SIZE, zoomViewport } from './layout';

const ICONS = { mislabelled: TriangleAlert, duplicate: Copy };
const ZOOM_STEP = 1.6;
/** From the query's position to the middle of its thumbnail, in pixels. map.css draws the line. */
const QUERY_OFFSET = 66;

export interface MapProps {
  views: ScanItem[];
  /** One for each view. */
  points: MapPoint[];
  /** Missing until the labels have been checked. */
  outliers?: LabelOutlier[];
  query?: { item: ScanItem; point: MapPoint };
  /** `like` is given for an outlier: the view that it resembles. */
  onOpen: (view: number, like?: number) => void;
}

interface MapCanvasProps extends MapProps {
  /** The views of its object stand out. */
  hoveredView: number | null;
  setHoveredView: (view: number) => void;
}

/** Every view is a dot, and has its thumbnail where there is room. */
export function MapCanvas({
  views,
  points,
  outliers,
  query,
  onOpen,
  hoveredView,
  setHoveredView,
}: MapCanvasProps): ReactNode {
  const [box, size] = useSize();
  const container = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState(FULL_VIEWPORT);
  const outliersByView = useMemo(() => new Map(outliers?.map((outlier) => [outlier.view, outlier])), [outliers]);
  const { pixels, pin } = useMemo(() => {
    const all = projectToPixels(query ? [...points, query.point] : points, size, viewport);
    if (!query) return { pixels: all };
    // The query's thumbnail stands beside its position, so as not to hide the view that it is most like.
    const [x, y] = all[points.length];
    const below = y < QUERY_OFFSET + TILE_SIZE;
    return {
      pixels: all.with(points.length, [x, y + (below ? QUERY_OFFSET : -QUERY_OFFSET)]),
      pin: below ? 'below' : 'above',
    };
  }, [points, query, size, viewport]);
  const tiles = useMemo(
    () =>
      selectNonOverlapping([...(query ? [views.length] : []), ...outliersByView.keys(), ...views.keys()], pixels, size),
    [query, pixels, outliersByView, views, size],
  );
  const labelKeys = useMemo(() => views.map(getLabelKey), [views]);
  const createDotPath = (keep: (view: number) => boolean): string =>
    views.map((_, view) => (keep(view) ? `M${pixels[view].map(Math.round)}h0` : '')).join('');
  const hasHoveredLabel = (view: number): boolean => hoveredView !== null && labelKeys[view] === labelKeys[hoveredView];
  const getStyle = (index: number): React.CSSProperties => ({ left: pixels[index][0], top: pixels[index][1] });
  // The buttons zoom on the view that was last pointed at, so that the keyboard reaches every part of the map.
  const zoomCentre: MapPoint =
    hoveredView === null ? [0, 0] : [pixels[hoveredView][0] - size.width / 2, pixels[hoveredView][1] - size.height / 2];

  useEffect(() => {
    const element = container.current as HTMLElement;
    // The plain wheel scrolls the page. React's own listeners are passive, and so cannot stop the browser's zoom.
    const onWheel = (event: WheelEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { x, y, width, height } = element.getBoundingClientRect();
      const about: MapPoint = [event.clientX - x - width / 2, event.clientY - y - height / 2];
      setViewport((before) => zoomViewport(before, ZOOM_STEP ** (-event.deltaY / 200), about));
    };
    element.addEventListener('wheel', onWheel, { passive: false });
    return () => element.removeEventListener('wheel', onWheel);
  }, []);

  return (
    <div ref={container} className="plane">
      <div
        ref={box}
        className="pan-area"
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={({ buttons, movementX, movementY }) =>
          buttons && setViewport(({ zoom, shift }) => ({ zoom, shift: [shift[0] + movementX, shift[1] + movementY] }))
        }
      >
        <svg aria-hidden="true">
          <path d={createDotPath(() => true)} />
          <path className="same-label" d={createDotPath(hasHoveredLabel)} />
          <path className="outlier" d={createDotPath((view) => outliersByView.has(view))} />
        </svg>
      </div>
      {tiles
        .filter((view) => view < views.length)
        .map((view) => {
          const outlier = outliersByView.get(view);
          const Icon = outlier && ICONS[outlier.kind];
          return (
            <button
              key={view}
              type="button"
              className={hasHoveredLabel(view) ? 'tile same-label' : 'tile'}
              style={getStyle(view)}
              title={`${views[view].object}, ${views[view].name}${outlier ? `: perhaps ${outlier.kind}` : ''}`}
              onClick={() => onOpen(view, outlier?.similarView)}
              onFocus={() => setHoveredView(view)}
              onPointerEnter={() => setHoveredView(view)}
            >
              <Thumbnail item={views[view]} />
              {Icon && <Icon size={18} className="outlier" />}
            </button>
          );
        })}
      {query && (
        <div className={`tile query ${pin}`} style={getStyle(views.length)}>
          <Thumbnail item={query.item} />
          <small>Query</small>
        </div>
      )}
      <div className="zoom">
        <button
          type="button"
          className="icon"
          aria-label="Zoom in"
          onClick={() => setViewport(zoomViewport(viewport, ZOOM_STEP, zoomCentre))}
        >
          <ZoomIn size={15} />
        </button>
        <button
          type="button"
          className="icon"
          aria-label="Zoom out"
          onClick={() => setViewport(zoomViewport(viewport, 1 / ZOOM_STEP, zoomCentre))}
        >
          <ZoomOut size={15} />
        </button>
        <button
          type="button"
          className="icon"
          aria-label="Show the whole map"
          onClick={() => setViewport(FULL_VIEWPORT)}
        >
          <Maximize size={15} />
        </button>
      </div>
    </div>
  );
}
