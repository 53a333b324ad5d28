import { type ReactNode, useState } from 'react';
import { formatCount } from '../../report/plurals';
import { Thumbnail } from '../shell/Thumbnail';
import { MapCanvas, type MapProps } from './MapCanvas';

const MAX_LISTED_OUTLIERS = 200;

/** The gallery's views, near each other where they are alike, beside a list of the label outliers. */
export function GalleryMap(props: MapProps & { unchecked?: ReactNode }): ReactNode {
  const { views, outliers, onOpen } = props;
  const [hoveredView, setHoveredView] = useState<number | null>(null);
  return (
    <div className={outliers?.length ? 'gallery-map' : 'gallery-map unlisted'}>
      <MapCanvas {...props} hoveredView={hoveredView} setHoveredView={setHoveredView} />
      <div className="outliers">
        {outliers ? (
          <p className="note">
            {outliers.length > 0
              ? `${formatCount(outliers.length, 'view')} worth a second look`
              : 'No view looks mislabelled or duplicated.'}
          </p>
        ) : (
          props.unchecked
        )}
        <ul className="rows" aria-label="Worth a second look">
          {outliers?.slice(0, MAX_LISTED_OUTLIERS).map(({ view, kind, similarView: like }) => (
            <li key={view}>
              <button
                type="button"
                className="row"
                onClick={() => onOpen(view, like)}
                onFocus={() => setHoveredView(view)}
                onPointerEnter={() => setHoveredView(view)}
              >
                <Thumbnail item={views[view]} />
                <span className="names">
                  <strong>{views[view].object}</strong>
                  <small>{views[view].name}</small>
                  <small className="outlier">
                    {kind === 'duplicate'
                      ? `Copy of ${views[like].object}, ${views[like].name}`
                      : `Looks like ${views[like].object}`}
                  </small>
                </span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
