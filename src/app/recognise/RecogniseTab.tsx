import { lazy, type ReactNode, Suspense } from 'react';
import { Comparison } from '../compare/Comparison';
import type { Subject } from '../compare/subject';
import { OpenButtons } from '../shell/OpenButtons';
import { recognizeFiles } from '../shell/route-files';
import { DOMAIN_TEXTS } from '../shell/text';
import { detectQuery } from '../store/scenes';
import { getRankedScan, isBusy, useDomainState, useStore } from '../store/state';
import { GalleryPanel } from './GalleryPanel';
import { QueryPanel } from './QueryPanel';
import { RankingPanel } from './RankingPanel';

const SceneView = lazy(() => import('../scene/SceneView'));

export function RecogniseTab(): ReactNode {
  const domain = useStore((state) => state.domain);
  return (
    <main className={`recognise ${domain}`}>
      <aside className="library">
        <QueryPanel />
        <GalleryPanel />
      </aside>
      <div className="stage">
        <Suspense>
          <MainView />
        </Suspense>
      </div>
      <RankingPanel />
    </main>
  );
}

function MainView(): ReactNode {
  const subject = useSubject();
  const scene = useDomainState((domainState) => domainState.scene);
  const query = useDomainState((domainState) => domainState.query);
  const texts = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const busy = useStore(isBusy);
  if (scene) return <SceneView key={scene.query.id} scene={scene} subject={subject} />;
  if (subject && !query?.scene) return <Comparison subject={subject} />;
  if (query) {
    return (
      <div className="empty">
        <h2>{busy ? `Looking for things in ${query.name}…` : `${query.name} has not been searched`}</h2>
        {!busy && (
          <button type="button" onClick={detectQuery}>
            Search it
          </button>
        )}
      </div>
    );
  }
  return (
    <div className="empty">
      <h2>{busy ? 'Working…' : texts.prompt}</h2>
      <p>{texts.query}.</p>
      <OpenButtons purpose="as queries" onOpen={recognizeFiles} />
    </div>
  );
}

/** The query beside its chosen match, or alone while it has none. */
function useSubject(): Subject | null {
  const { result, selectedMatch, method } = useDomainState((domainState) => domainState);
  const query = useDomainState(getRankedScan);
  const settings = useStore((state) => state.settings);
  if (!result) return query && { query, matches: [], gallery: [], method, settings };
  const [matches] = result.lists;
  const rank = selectedMatch ? matches.findIndex(({ item }) => item === selectedMatch) : 0;
  // A view that was chosen in another of the lists is named by that list.
  const [byImage = [], byShape = []] = result.lists
    .slice(1)
    .map((list) => list.filter(({ item }) => item === selectedMatch));
  const candidates = [
    ...(rank < 0 ? [] : [{ ...matches[rank], role: rank === 0 ? 'Best match' : `Match ${rank + 1}` }]),
    ...byImage.map((match) => ({ ...match, role: 'By image' })),
    ...byShape.map((match) => ({ ...match, role: 'By shape' })),
  ];
  return { ...result, matches: candidates.slice(0, 1) };
}
