import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LabelOutlier } from '../../client';
import { Comparison } from '../compare/Comparison';
import { shortenName } from '../shell/text';
import { useBackToClose } from '../shell/use-back-to-close';
import { relabelViews, removeViews } from '../store/galleries';
import type { QueryConfig } from '../store/query-config';
import { isDemo } from '../store/state';

interface OpenedProps {
  config: QueryConfig;
  view: number;
  outlier?: LabelOutlier;
  onClose: () => void;
}

const focus = (element: HTMLElement | null): void => element?.focus();

/** A view of the map, beside the one that makes it an outlier, with buttons to relabel or remove it. */
export function OpenedView({ config, view, outlier, onClose }: OpenedProps): ReactNode {
  useBackToClose(onClose);
  const item = config.gallery[view];
  const similar = outlier && config.gallery[outlier.similarView];
  const isCopy = outlier?.kind === 'duplicate';
  const matches = similar
    ? [{ item: similar, distance: outlier.distance, role: isCopy ? 'Its original' : 'Looks like' }]
    : [];
  return (
    <>
      <header className="bar-row">
        <button ref={focus} type="button" onClick={onClose}>
          <ArrowLeft size={15} /> Back to the map
        </button>
        <h2>{`${item.object}, ${item.name}`}</h2>
        {similar && !isCopy && !isDemo(item) && (
          <button
            type="button"
            onClick={() => relabelViews([item], { object: similar.object, category: similar.category })}
          >
            Relabel as {shortenName(similar.object)}
          </button>
        )}
        <button type="button" onClick={() => removeViews([item])}>
          Remove the view
        </button>
      </header>
      <div className="stage">
        <Comparison subject={{ ...config, query: item, matches }} />
      </div>
    </>
  );
}
