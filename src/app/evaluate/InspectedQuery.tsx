import type { ReactNode } from 'react';
import type { EvaluationRow, MethodName } from '../../client';
import { VARIANTS } from '../../client';
import { Comparison } from '../compare/Comparison';
import type { Subject } from '../compare/subject';
import type { EvaluationState, Inspection } from '../store/state';
import { InspectionBar } from './InspectionBar';

interface InspectedProps {
  evaluation: EvaluationState;
  row: EvaluationRow<MethodName>;
  inspection: Inspection;
}

export function InspectedQuery({ evaluation, row, inspection }: InspectedProps): ReactNode {
  const { queries, position } = inspection;
  const subject = createSubject({ evaluation, row, inspection });
  const { objectsAhead, isRefused } = row.outcomes[queries[position]];
  return (
    <>
      <InspectionBar inspection={inspection}>
        {VARIANTS[row.method].title}
        {isRefused
          ? ` rightly answers Unknown for ${subject.query.object}`
          : Number.isFinite(objectsAhead)
            ? ` puts ${subject.query.object} at rank ${objectsAhead + 1}`
            : ` cannot find ${subject.query.object}`}
      </InspectionBar>
      <div className="stage">
        <Comparison subject={subject} />
      </div>
    </>
  );
}

/** The query, its top match or the view that was clicked, and the best view of the right object or place. */
function createSubject({ evaluation: { settings, queries, gallery }, row, inspection }: InspectedProps): Subject {
  const query = inspection.queries[inspection.position];
  const { nearest, nearestCorrect, isRefused } = row.outcomes[query];
  const getRole = (view: number): string => {
    if (view === nearestCorrect) return view === nearest ? 'Right match' : 'Best right match';
    if (view !== nearest) return 'Chosen view';
    return isRefused ? 'Refused match' : 'Wrong match';
  };
  const matches = [...new Set([inspection.view ?? nearest, nearestCorrect])]
    .filter((view) => view >= 0)
    .map((view) => ({
      item: gallery[view],
      role: getRole(view),
      distance: row.details?.matrix[query * gallery.length + view] ?? 0,
    }));
  return { query: queries[query], matches, gallery, method: row.method, settings };
}
