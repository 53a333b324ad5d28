import './poses.css';
import { Download } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { PoseTarget } from '../../../client';
import { sum } from '../../../data/lists';
import { formatPercent } from '../../../data/quantities';
import { formatCount } from '../../../report/plurals';
import { downloadFile } from '../../shell/files';
import { Segmented } from '../../shell/Segmented';
import { formatMilliseconds } from '../../shell/text';
import { inspectQueries } from '../../store/evaluation';
import { useDomainState } from '../../store/state';
import { OpenedTarget } from './OpenedTarget';
import { closePoseSet, type PoseSet } from './store';

/** The viewer steps through the rest. */
const MAX_LISTED_TARGETS = 200;
/** In percent. A target that fails more than half of BOP's thresholds is a miss. */
const MIN_RECALL = 50;

const SCORE_TITLES = { recall: 'Average recall', mssd: 'MSSD', mspd: 'MSPD', vsd: 'VSD' } as const;

export function PoseResults({ poseSet }: { poseSet: PoseSet }): ReactNode {
  const { report, problems } = poseSet;
  const { targets, outcomes, results, resultsFile } = report;
  const inspection = useDomainState((domainState) => domainState.inspection);
  const [filter, setFilter] = useState<'misses' | 'all'>('misses');
  const order = useMemo(
    () => [...outcomes.keys()].sort((a, b) => getRecall(outcomes[a]) - getRecall(outcomes[b])),
    [outcomes],
  );
  if (inspection) return <OpenedTarget poseSet={poseSet} inspection={inspection} />;
  const misses = order.filter((index) => getRecall(outcomes[index]) < MIN_RECALL);
  const listed = filter === 'misses' ? misses : order;
  const [scores] = results;
  return (
    <>
      <header className="bar-row">
        <h2>
          Poses of {formatCount(targets, 'target')}, in {formatMilliseconds(1000 * scores.seconds)}{' '}
          {problems.length > 0 && <small>{formatCount(problems.length, 'file')} could not be read</small>}
        </h2>
        <button type="button" onClick={() => downloadFile('results.csv', resultsFile)}>
          <Download size={15} /> BOP results file
        </button>
        <button type="button" onClick={closePoseSet}>
          Another data set
        </button>
      </header>
      <div className="pose-results">
        <dl className="figures card">
          {Object.entries(SCORE_TITLES).map(([name, title]) => (
            <div key={name}>
              <dt>{title}</dt>
              <dd>{scores[name as keyof typeof SCORE_TITLES]?.toFixed(1).concat('%') ?? '–'}</dd>
            </div>
          ))}
        </dl>
        <section className="card" aria-label="Targets">
          <header className="bar-row">
            <h3>{filter === 'misses' ? `${misses.length} missed` : 'All targets, the worst first'}</h3>
            <Segmented label="List" options={{ misses: 'Misses', all: 'All' }} value={filter} onChange={setFilter} />
          </header>
          <p className="note">
            {scores.recall === null
              ? 'The set has no true poses, so nothing is scored.'
              : 'A miss fails more than half of BOP’s thresholds.'}
          </p>
          <ul className="rows">
            {listed.slice(0, MAX_LISTED_TARGETS).map((index, position) => (
              <li key={index}>
                <TargetButton target={outcomes[index]} onClick={() => inspectQueries(listed, position)} />
              </li>
            ))}
          </ul>
        </section>
      </div>
    </>
  );
}

function TargetButton({ target, onClick }: { target: PoseTarget; onClick: () => void }): ReactNode {
  const { sceneId, imageId, objectId, visibleFraction, estimatedPose } = target;
  const visibility = visibleFraction === null ? '' : ` · ${formatPercent(visibleFraction)} visible`;
  return (
    <button type="button" className="row" onClick={onClick}>
      <span className="names">
        <strong>Object {objectId}</strong>
        <small>{`Scene ${sceneId}, image ${imageId}${visibility}`}</small>
      </span>
      <span className="number">{estimatedPose ? `Recall ${formatPercent(getRecall(target) / 100)}` : 'Not found'}</span>
    </button>
  );
}

/** The mean over the three errors, in percent. */
function getRecall({ recalls }: PoseTarget): number {
  return sum(Object.values(recalls)) / 3;
}
