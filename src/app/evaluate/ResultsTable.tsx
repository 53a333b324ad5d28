import type { ReactNode } from 'react';
import type { Evaluation, MethodName, Rate } from '../../client';
import { VARIANTS } from '../../client';
import { getMethodColor } from '../../report/plots';
import { formatRate } from '../../report/tables';
import { setDomainState, useDomainState } from '../store/state';

export function ResultsTable({
  report,
  selected,
}: {
  report: Evaluation<MethodName>;
  selected: MethodName;
}): ReactNode {
  const inUse = useDomainState((domainState) => domainState.method);
  const isObjectDomain = report.domain === 'objects';
  const best = Math.max(...report.rows.map((row) => row.object.percent));
  return (
    <section className="card">
      <table className="results" aria-label="Accuracy of each method">
        <thead>
          <tr>
            <th>Method</th>
            {isObjectDomain && <th title="With its 95% interval">Category %</th>}
            <th title="With its 95% interval">{isObjectDomain ? 'Object' : 'Place'} %</th>
            <th title="The right answer is among the first three">Top 3</th>
            <th title="Describing the views, which methods share, and matching them">Seconds</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {report.rows.map(({ method, category, object, topK, seconds }) => (
            <tr
              key={method}
              aria-selected={method === selected}
              onClick={() => setDomainState({ selectedMethod: method })}
            >
              <th scope="row">
                <button type="button" className="quiet" title={VARIANTS[method].summary}>
                  <i className="swatch" style={{ background: getMethodColor(method) }} /> {VARIANTS[method].title}
                </button>
              </th>
              {isObjectDomain && <RateCell rate={category} />}
              <RateCell rate={object} best={object.percent === best} />
              <td>{topK[2].toFixed(1)}</td>
              <td>{seconds.toFixed(2)}</td>
              <td>
                <button
                  type="button"
                  className="quiet use"
                  disabled={method === inUse}
                  onClick={() => setDomainState({ method })}
                >
                  {method === inUse ? 'In use' : 'Use'}
                </button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function RateCell({ rate, best }: { rate: Rate; best?: boolean }): ReactNode {
  const [percent, interval] = formatRate(rate);
  return (
    <td className={best ? 'best' : undefined}>
      {percent} <small>{interval}</small>
    </td>
  );
}
