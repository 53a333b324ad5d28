import type { ReactNode } from 'react';
import { SETTING_NAMES, VARIANTS } from '../../client';
import { formatCount } from '../../report/plurals';
import { describeSetup } from '../../report/tables';
import { SimulatedBadge } from '../shell/Thumbnail';
import { closeEvaluation, evaluateAgain } from '../store/evaluation';
import { type EvaluationState, useDomainState, useStore } from '../store/state';
import { DataSources } from './DataSources';
import { ExportMenu } from './ExportMenu';
import { InspectedQuery } from './InspectedQuery';
import { MapCard } from './MapCard';
import { MisclassifiedQueries } from './MisclassifiedQueries';
import { ConfusionCard, CurvesCard, MatrixCard, SweepCard } from './PlotCards';
import { PoseResults } from './poses/PoseResults';
import { usePoseSet } from './poses/store';
import { ResultsTable } from './ResultsTable';

export default function EvaluateTab(): ReactNode {
  const evaluation = useDomainState((domainState) => domainState.evaluation);
  const { poseSet } = usePoseSet();
  const showsPoses = useStore((state) => state.domain === 'objects') && poseSet;
  return (
    <main className="evaluate">
      {showsPoses ? (
        <PoseResults poseSet={poseSet} />
      ) : evaluation ? (
        <Results evaluation={evaluation} />
      ) : (
        <DataSources />
      )}
    </main>
  );
}

function Results({ evaluation }: { evaluation: EvaluationState }): ReactNode {
  const { report, gallery, problems = [] } = evaluation;
  const method = useDomainState((domainState) => domainState.selectedMethod);
  const inspection = useDomainState((domainState) => domainState.inspection);
  const outdated = useStore((state) =>
    SETTING_NAMES[report.domain].some((name) => state.settings[name] !== evaluation.settings[name]),
  );
  const row = report.rows.find((each) => each.method === method) ?? report.rows[0];
  if (inspection) return <InspectedQuery evaluation={evaluation} row={row} inspection={inspection} />;
  return (
    <>
      <header className="bar-row">
        <h2>
          {describeSetup(report)}{' '}
          {problems.length > 0 && <small>{formatCount(problems.length, 'file')} left out</small>}{' '}
          <SimulatedBadge when={gallery[0].simulated} />
        </h2>
        {outdated && (
          <button type="button" onClick={() => evaluateAgain(evaluation)}>
            Run again with the new settings
          </button>
        )}
        <ExportMenu evaluation={evaluation} method={row.method} />
        <button type="button" onClick={closeEvaluation}>
          Another data set
        </button>
      </header>
      <div className="cards">
        <div className="column">
          <ResultsTable report={report} selected={row.method} />
          <MisclassifiedQueries evaluation={evaluation} row={row} />
        </div>
        <div className="plots">
          <CurvesCard report={report} row={row} />
          <ConfusionCard report={report} row={row} />
          {report.domain === 'places' && <SweepCard evaluation={evaluation} />}
          <MatrixCard report={report} row={row} />
          {report.leaveOneOut && row.details && !VARIANTS[row.method].isOrdinal && (
            <MapCard views={gallery} matrix={row.details.matrix} />
          )}
        </div>
      </div>
    </>
  );
}
