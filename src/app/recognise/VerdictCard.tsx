import { CircleCheck, CircleHelp } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatConfidence } from '../../data/quantities';
import type { RankingResult } from '../store/state';

/** The papers' methods give no verdict, and only name the nearest. */
export function VerdictCard({ result: { verdict, lists } }: { result: RankingResult }): ReactNode {
  const { object } = lists[0][0].item;
  const kind = verdict ? (verdict.known ? 'known' : 'unknown') : 'nearest';
  return (
    <section className={`verdict ${kind}`} aria-label="Verdict" aria-live="polite">
      <p className="answer">
        {verdict && (verdict.known ? <CircleCheck size={20} /> : <CircleHelp size={20} />)}
        <strong>{kind === 'unknown' ? 'Unknown' : object}</strong>
      </p>
      {!verdict && <p>The nearest. The paper’s methods never say unknown.</p>}
      {verdict?.known && <p>Confidence {formatConfidence(verdict.confidence)}</p>}
      {verdict?.reasons.map((reason) => (
        <p key={reason}>{reason}.</p>
      ))}
    </section>
  );
}
