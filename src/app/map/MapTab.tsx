import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { VARIANTS } from '../../client';
import { getLabelKey } from '../../data/view';
import { formatCount } from '../../report/plurals';
import { EmptyGalleryMessage } from '../shell/EmptyGalleryMessage';
import { SimulatedBadge } from '../shell/Thumbnail';
import { DOMAIN_TEXTS } from '../shell/text';
import { type QueryConfig, useQueryConfig } from '../store/query-config';
import { useDomainState, useStore } from '../store/state';
import { GalleryMap } from './GalleryMap';
import { OpenedView } from './OpenedView';
import { cancelMap, completeMap, type MapState, useMapState } from './store';

export default function MapTab(): ReactNode {
  const config = useQueryConfig();
  return (
    <main className="tool">
      {config.gallery.length > 0 ? <MapContent config={config} /> : <EmptyGalleryMessage purpose="see it as a map" />}
    </main>
  );
}

function MapContent({ config }: { config: QueryConfig }): ReactNode {
  const { gallery, method } = config;
  const { noun } = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const query = useDomainState((domainState) => domainState.query);
  const { map, working } = useMapState();
  const [opened, open] = useState<{ view: number; config: QueryConfig } | null>(null);
  const opener = useRef<Element>(null);
  const labelCount = useMemo(() => new Set(gallery.map(getLabelKey)).size, [gallery]);
  const { embedding, outliers, query: projected } = map?.config.gallery === gallery ? map : ({} as Partial<MapState>);
  const onMap = useMemo(
    () => (projected?.item === query && projected.point ? { item: projected.item, point: projected.point } : undefined),
    [projected, query],
  );
  const view = opened?.config === config ? opened.view : null;

  useEffect(() => {
    void completeMap(config, query);
    return cancelMap;
  }, [config, query]);
  useEffect(() => {
    if (view === null) (opener.current as HTMLElement | null)?.focus();
  }, [view]);

  const unchecked = working ? (
    <p className="note">Checking labels…</p>
  ) : (
    <>
      <p className="note">Finding mislabelled and duplicate views compares every two, which can take a while.</p>
      <button type="button" onClick={() => completeMap(config, query, true)}>
        Check all {formatCount(gallery.length, 'view')}
      </button>
    </>
  );
  return (
    <>
      {view !== null && (
        <OpenedView
          config={config}
          view={view}
          outlier={outliers?.find((outlier) => outlier.view === view)}
          onClose={() => open(null)}
        />
      )}
      <header className="bar-row" hidden={view !== null}>
        <h2>
          {formatCount(gallery.length, 'view')} of {formatCount(labelCount, noun)}, by{' '}
          {VARIANTS[method].viewDistanceTitle ?? VARIANTS[method].title} <SimulatedBadge when={gallery[0].simulated} />
        </h2>
        {projected?.item === query && !onMap && <span className="note">The query has no place on this map.</span>}
      </header>
      <section className="card map-card" aria-label="Map" hidden={view !== null}>
        {embedding ? (
          <GalleryMap
            views={gallery}
            points={embedding.points}
            outliers={outliers}
            unchecked={unchecked}
            query={onMap}
            onOpen={(index) => {
              opener.current = document.activeElement;
              open({ view: index, config });
            }}
          />
        ) : (
          <div className="empty">
            {working ? (
              <h2>Drawing the map…</h2>
            ) : (
              <button type="button" onClick={() => completeMap(config, query)}>
                Draw the map
              </button>
            )}
          </div>
        )}
        <p className="note">
          Views that are alike lie near each other, as far as a plane allows. Click one to open it; Ctrl + wheel zooms.
        </p>
      </section>
    </>
  );
}
