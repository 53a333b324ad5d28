import { type ReactNode, useCallback, useState } from 'react';
import type { Evaluation, EvaluationRow, Level, MethodName } from '../../client';
import { PARAMETERS, type ParameterName, SWEEPS, type Sweep } from '../../client';
import { getMethodFamily, plotConfusion, plotCurves, plotSweep, plotTopK } from '../../report/plots';
import { Figure } from '../shell/Figure';
import { createOptions, Segmented } from '../shell/Segmented';
import type { Size } from '../shell/use-size';
import { inspectQueries, runSweep } from '../store/evaluation';
import { type EvaluationState, setDomainState, useStore } from '../store/state';
import { DistanceMatrix } from './DistanceMatrix';

interface CardProps {
  report: Evaluation;
  row: EvaluationRow;
}

const selectMethod = (pick: string): void => setDomainState({ selectedMethod: pick as MethodName });
const inspectCell = (pick: string): void => inspectQueries(pick.split(',').map(Number));

export function CurvesCard({ report, row: { method } }: CardProps): ReactNode {
  const [sweep, setSweep] = useState<Sweep | 'topK'>(report.domain === 'places' ? 'topK' : 'threshold');
  const draw = useCallback(
    ({ width }: Size) =>
      sweep === 'topK'
        ? plotTopK(report, getMethodFamily(method), { document, width }, method)
        : plotCurves(report, getMethodFamily(method), sweep, { document, width }, method),
    [report, method, sweep],
  );
  return (
    <section className="card" aria-label="Curves">
      <header className="bar-row">
        <h3>Recall</h3>
        <Segmented
          label="Sweep"
          options={{ threshold: 'By distance', nearest: 'By rank', topK: 'At k' }}
          hint={(name) => (name === 'topK' ? 'How often the right answer is among the first k' : SWEEPS[name])}
          value={sweep}
          onChange={setSweep}
        />
      </header>
      <Figure draw={draw} label="Recall of each method" onPick={selectMethod} />
    </section>
  );
}

export function ConfusionCard({ report, row }: CardProps): ReactNode {
  const [level, setLevel] = useState<Level>('object');
  const draw = useCallback(
    ({ width }: Size) => plotConfusion(report, row, level, { document, width }),
    [report, row, level],
  );
  return (
    <section className="card" aria-label="Confusion">
      <header className="bar-row">
        <h3>Confusion</h3>
        {report.domain === 'objects' && (
          <Segmented
            label="Level"
            options={{ object: 'Objects', category: 'Categories' }}
            value={level}
            onChange={setLevel}
          />
        )}
      </header>
      <Figure draw={draw} label="What each query was taken for" onPick={inspectCell} />
    </section>
  );
}

export function MatrixCard({ report, row }: CardProps): ReactNode {
  return (
    row.details && (
      <section className={report.domain === 'objects' ? 'card wide' : 'card'} aria-label="Distances">
        <h3>Distances</h3>
        <DistanceMatrix report={report} outcomes={row.outcomes} matrix={row.details.matrix} />
      </section>
    )
  );
}

export function SweepCard({ evaluation }: { evaluation: EvaluationState }): ReactNode {
  const [parameter, setParameter] = useState<ParameterName>('weights');
  const busy = useStore((state) => state.tasks.length > 0);
  const sweepResult = evaluation.sweeps.find((each) => each.parameter === parameter);
  const draw = useCallback(
    ({ width }: Size) => plotSweep(sweepResult ?? { parameter, points: [] }, { document, width }),
    [sweepResult, parameter],
  );
  const options = createOptions(
    Object.keys(PARAMETERS) as ParameterName[],
    (name) => name[0].toUpperCase() + name.slice(1),
  );
  return (
    <section className="card" aria-label="Sweeps">
      <header className="bar-row">
        <h3>Sweeps</h3>
        <Segmented label="Parameter" options={options} value={parameter} onChange={setParameter} />
      </header>
      {sweepResult ? (
        <Figure draw={draw} label="Recognition rate of each method" onPick={selectMethod} />
      ) : (
        <div className="empty">
          <p>{`${PARAMETERS[parameter].title}: ${PARAMETERS[parameter].values.join(', ')}`}</p>
          <button type="button" disabled={busy} onClick={() => runSweep(evaluation, parameter)}>
            Run this sweep
          </button>
        </div>
      )}
    </section>
  );
}
