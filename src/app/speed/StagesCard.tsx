import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { shallow } from 'zustand/shallow';
import type { QueryTiming } from '../../client';
import { VARIANTS } from '../../client';
import { formatCount } from '../../report/plurals';
import { Thumbnail } from '../shell/Thumbnail';
import { formatMilliseconds } from '../shell/text';
import { useQueryConfig } from '../store/query-config';
import { setState, useDomainState, useStore } from '../store/state';
import { groupByStage, sumMilliseconds } from './stages';
import { timeQuery, useSpeed } from './store';

export function StagesCard(): ReactNode {
  const config = useQueryConfig();
  const query = useDomainState((domainState) => (domainState.gallery.length > 0 ? domainState.query : null));
  const idle = useStore((state) => state.tasks.length === 0);
  const timed = useSpeed(({ timed }) => (timed?.query === query && shallow(timed.config, config) ? timed : undefined));
  useEffect(() => {
    if (query && idle && !timed) void timeQuery(query, config);
  }, [query, config, idle, timed]);

  return (
    <section className="card" aria-label="The current query">
      <header className="bar-row">
        <h2>Where the time goes</h2>
        {query ? (
          <button type="button" aria-disabled={!idle} onClick={() => idle && timeQuery(query, config)}>
            Time it again
          </button>
        ) : (
          <button type="button" onClick={() => setState({ tab: 'recognise' })}>
            Go to Recognise
          </button>
        )}
      </header>
      {query ? (
        <div className="row">
          <Thumbnail item={query} />
          <span className="names">
            <strong>{query.name}</strong>
            <small>
              {formatCount(query.pointCount, 'point')}, against {formatCount(config.gallery.length, 'view')}
              {!query.scene && ` by ${VARIANTS[config.method].title}`}
            </small>
          </span>
        </div>
      ) : (
        <p className="note">Open a gallery and a query under Recognise, and each stage of its answer is timed here.</p>
      )}
      {timed?.timing && <Stages {...timed.timing} />}
    </section>
  );
}

function Stages({ milliseconds, kernels }: QueryTiming): ReactNode {
  const stages = groupByStage(kernels ?? []);
  const longest = Math.max(...stages.map((stage) => stage.milliseconds));
  return (
    <>
      <dl className="figures">
        <div>
          <dt>From points to answer</dt>
          <dd>{formatMilliseconds(milliseconds)}</dd>
        </div>
        {kernels && (
          <div>
            <dt>In kernels</dt>
            <dd>{formatMilliseconds(sumMilliseconds(stages))}</dd>
          </div>
        )}
      </dl>
      <div className="stages">
        {stages.map((stage) => (
          <details key={stage.title}>
            <summary>
              <ChevronRight size={13} />
              <span>{stage.title}</span>
              <span className="bar" style={{ width: `${(100 * stage.milliseconds) / longest || 0}%` }} />
              <span className="number">{formatMilliseconds(stage.milliseconds)}</span>
            </summary>
            {stage.kernels.map(({ kernel, dispatches, milliseconds: kernelMilliseconds }) => (
              <p key={kernel} className="note">
                <span>{`${kernel} × ${dispatches}`}</span>{' '}
                <span className="number">{formatMilliseconds(kernelMilliseconds)}</span>
              </p>
            ))}
          </details>
        ))}
      </div>
      <p className="note">
        {kernels
          ? 'Kernels are timed by the GPU’s own clock, in a run of their own. Browsers may round each reading to 0.1 ms.'
          : 'This browser or adapter offers no timestamp queries, so only the whole can be timed.'}
      </p>
    </>
  );
}
