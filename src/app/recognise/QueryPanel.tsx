import { type ReactNode, useMemo } from 'react';
import { packByCount } from '../../data/lists';
import { OpenButtons } from '../shell/OpenButtons';
import { recognizeFiles } from '../shell/route-files';
import { Thumbnail } from '../shell/Thumbnail';
import { setDomainState, useDomainState } from '../store/state';
import { QueryDetails } from './QueryDetails';
import { VirtualList } from './VirtualList';

const TILES_PER_ROW = 5;

export function QueryPanel(): ReactNode {
  const queries = useDomainState((domainState) => domainState.queries);
  const query = useDomainState((domainState) => domainState.query);
  const rows = useMemo(() => packByCount(queries, TILES_PER_ROW), [queries]);
  return (
    <section className="panel queries" aria-label="Queries" data-zone="recognise">
      <h2>Queries</h2>
      <OpenButtons purpose="to recognise" onOpen={recognizeFiles} />
      <VirtualList label="Queries" className="tiles" rows={rows} rowHeight={44} getKey={([first]) => first.id}>
        {(row) =>
          row.map((item) => (
            <button
              key={item.id}
              type="button"
              title={item.simulated ? `Simulated ${item.object}` : item.name}
              aria-pressed={item === query}
              onClick={() => setDomainState({ query: item })}
            >
              <Thumbnail item={item} />
            </button>
          ))
        }
      </VirtualList>
      {query && <QueryDetails query={query} />}
    </section>
  );
}
