import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EvaluationRow, MethodName } from '../../client';
import { VARIANTS } from '../../client';
import { formatCount } from '../../report/plurals';
import { NO_MATCH } from '../../report/tables';
import { Thumbnail } from '../shell/Thumbnail';
import { inspectQueries } from '../store/evaluation';
import type { EvaluationState } from '../store/state';

/** The viewer steps through the rest. */
const MAX_LISTED_MISTAKES = 200;

export function MisclassifiedQueries({
  evaluation: { queries, gallery },
  row,
}: {
  evaluation: EvaluationState;
  row: EvaluationRow<MethodName>;
}): ReactNode {
  const mistaken = [...row.outcomes.keys()].filter((query) => row.outcomes[query].objectsAhead > 0);
  return (
    <section className="card mistakes" aria-label="Mistakes">
      <h3>{`${formatCount(mistaken.length, 'mistake')} by ${VARIANTS[row.method].title}`}</h3>
      {mistaken.length === 0 && <p className="note">Choose another row of the table to see that method’s.</p>}
      <ul className="rows">
        {mistaken.slice(0, MAX_LISTED_MISTAKES).map((query, position) => {
          const match = gallery[row.outcomes[query].nearest];
          return (
            <li key={query}>
              <button type="button" className="row" onClick={() => inspectQueries(mistaken, position)}>
                <Thumbnail item={queries[query]} />
                <span className="names">
                  <strong>{queries[query].object}</strong>
                  <small>{queries[query].name}</small>
                </span>
                <ArrowRight size={14} role="img" aria-label="taken for" />
                {match && <Thumbnail item={match} />}
                <span className="names">
                  <strong>{match?.object ?? NO_MATCH}</strong>
                  <small>{match?.name}</small>
                </span>
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
