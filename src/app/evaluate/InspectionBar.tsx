import { ArrowLeft, ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useBackToClose } from '../shell/use-back-to-close';
import { inspectQueries } from '../store/evaluation';
import { type Inspection, setDomainState } from '../store/state';

/** The header of an opened mistake, whose title is `children`. It steps through the others. */
export function InspectionBar({ inspection, children }: { inspection: Inspection; children: ReactNode }): ReactNode {
  const { queries, position } = inspection;
  const close = (): void => setDomainState({ inspection: null });
  useBackToClose(close);
  return (
    <header className="bar-row">
      <button type="button" onClick={close}>
        <ArrowLeft size={15} /> Back
      </button>
      <h2>{children}</h2>
      <span className="note">{`${position + 1} of ${queries.length}`}</span>
      <button
        type="button"
        aria-label="Previous"
        disabled={position === 0}
        onClick={() => inspectQueries(queries, position - 1)}
      >
        <ChevronLeft size={15} />
      </button>
      <button
        type="button"
        aria-label="Next"
        disabled={position === queries.length - 1}
        onClick={() => inspectQueries(queries, position + 1)}
      >
        <ChevronRight size={15} />
      </button>
    </header>
  );
}
