import { range } from '../../../data/lists';
import type { Alignment } from '../../../data/pose';
import { isSimulated } from '../../store/state';
import { isBestMatch, type Subject } from '../subject';

/** The pose of a subject's first match. `name` is the answer, so it is null unless the verdict accepts that match. */
export function formatPoseFiles(
  subject: Subject,
  { pose, overlap, residual }: Alignment,
): Record<'json' | 'txt', string> {
  const { query, verdict, gallery } = subject;
  const [{ item }] = subject.matches;
  const isAccepted = verdict?.known && isBestMatch(subject);
  const report = {
    query: query.name,
    name: isAccepted ? item.object : null,
    known: verdict ? Boolean(isAccepted) : null,
    confidence: verdict && isBestMatch(subject) ? verdict.confidence : null,
    reasons: verdict?.reasons ?? [],
    candidate: item.object,
    view: item.name,
    simulated: isSimulated(gallery),
    ...{ pose, overlap, residual },
  };
  const rows = range(4).map((row) => pose.slice(4 * row, 4 * row + 4).join(' '));
  // `numpy.loadtxt` skips a line that starts with #.
  const comment = report.known === false ? ['# The pose of a candidate that was not accepted'] : [];
  return { json: JSON.stringify(report, null, 2), txt: [...comment, ...rows].join('\n') };
}
