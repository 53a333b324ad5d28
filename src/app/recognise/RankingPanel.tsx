import type { ReactNode } from 'react';
import { VARIANTS } from '../../client';
import { formatDistance } from '../../data/quantities';
import { CameraPosePanel } from '../camera/CameraPosePanel';
import { SegmentList } from '../scene/SegmentList';
import { Thumbnail } from '../shell/Thumbnail';
import { formatMilliseconds } from '../shell/text';
import { rankQuery } from '../store/ranking';
import { detectQuery } from '../store/scenes';
import {
  getRankedScan,
  isDefaultMethod,
  isSceneOutdated,
  type RankedItem,
  type RankingResult,
  setDomainState,
  useDomainState,
  useStore,
} from '../store/state';
import { MethodPicker } from './MethodPicker';
import { TeachForm } from './TeachForm';
import { VerdictCard } from './VerdictCard';

export function RankingPanel(): ReactNode {
  const domainState = useDomainState((state) => state);
  const { method, gallery, result, scene, crop } = domainState;
  const rankedScan = getRankedScan(domainState);
  const ready = rankedScan !== null && gallery.length > 0;
  const isOutdated = isSceneOutdated(domainState);
  const idle = useStore((state) => state.tasks.length === 0);
  return (
    <aside className="panel ranking" aria-label="Ranking">
      {scene && (
        <>
          <h2>In this scene</h2>
          {isOutdated && idle && (
            <>
              <p className="note">The gallery has changed since it was searched.</p>
              <button type="button" onClick={detectQuery}>
                Search again
              </button>
            </>
          )}
          {scene.segments.length > 0 ? (
            <SegmentList scene={scene} />
          ) : (
            <p className="note">Nothing stands out from its planes.</p>
          )}
        </>
      )}
      {result?.query === rankedScan && result && <VerdictCard result={result} />}
      {result?.query === rankedScan && result && <CameraPosePanel result={result} />}
      {(rankedScan || crop) && <TeachForm />}
      {(rankedScan || !scene) && (
        <>
          <header>
            <h2>Nearest</h2>
            <MethodPicker method={method} />
          </header>
          {!ready && <p className="note">The nearest matches appear here once there is a query and a gallery.</p>}
        </>
      )}
      {result && <Rankings result={result} />}
      {ready && !result && !isOutdated && idle && (
        <button type="button" onClick={rankQuery}>
          Rank again
        </button>
      )}
    </aside>
  );
}

function Rankings({ result }: { result: RankingResult }): ReactNode {
  const [primary, byImage, byShape] = result.lists;
  const matches = <Matches label={`Matches for ${result.query.name}`} list={primary} best={primary[0]} />;
  return (
    <>
      <p className="note">
        {!isDefaultMethod(result.method) && `${VARIANTS[result.method].title} · `}
        {`${VARIANTS[result.method].summary} · ${formatMilliseconds(result.milliseconds)}`}
        {!result.usedColor && '. By shape alone, since some clouds have no colour.'}
      </p>
      {byImage ? (
        <div className="three-rankings">
          <h3>By shape</h3>
          <h3>{VARIANTS[result.method].weight ? 'Fused' : 'In use'}</h3>
          <h3>By image</h3>
          <Matches label="By shape alone" list={byShape} best={primary[0]} />
          {matches}
          <Matches label="By image alone" list={byImage} best={primary[0]} />
        </div>
      ) : (
        matches
      )}
    </>
  );
}

function Matches({ label, list, best }: { label: string; list: RankedItem[]; best: RankedItem }): ReactNode {
  const selectedMatch = useDomainState((domainState) => domainState.selectedMatch) ?? best.item;
  return (
    <ol className="rows" aria-label={label}>
      {list.map(({ item, distance }) => (
        <li key={item.id}>
          <button
            type="button"
            className="row"
            aria-pressed={item === selectedMatch}
            onClick={() => setDomainState({ selectedMatch: item })}
          >
            <Thumbnail item={item} />
            <span className="names">
              <strong>{item.object}</strong>
              <small>{item.name}</small>
              <span className="bar" style={{ width: `${4 + 96 * computeBarFraction(list, distance)}%` }} />
            </span>
            <span className="number">{formatDistance(distance)}</span>
          </button>
        </li>
      ))}
    </ol>
  );
}

/** From 0 for the farthest to 1 for the nearest. By logarithms, or one far match would make all others look alike. */
function computeBarFraction(list: RankedItem[], distance: number): number {
  const farthest = list[list.length - 1].distance;
  const getLogRatio = (value: number): number => Math.log(farthest / Math.max(value, farthest / 1000));
  return getLogRatio(distance) / getLogRatio(list[0].distance) || 0;
}
