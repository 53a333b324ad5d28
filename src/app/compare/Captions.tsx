import type { ReactNode } from 'react';
import { formatDistance } from '../../data/quantities';
import { formatCount } from '../../report/plurals';
import { SimulatedBadge } from '../shell/Thumbnail';
import { getLayout, getSideColor } from './sides';
import type { Subject } from './subject';

interface CaptionsProps {
  subject: Subject;
  /** Additional text for each side. */
  details: string[];
}

export function Captions(props: CaptionsProps): ReactNode {
  return (
    <div className="captions">
      {getLayout(props.details.length).map((side) => (
        <Caption key={side} {...props} side={side} />
      ))}
    </div>
  );
}

function Caption({ subject, details, side }: CaptionsProps & { side: number }): ReactNode {
  const match = side > 0 ? subject.matches[side - 1] : null;
  const item = match?.item ?? subject.query;
  return (
    <figure aria-label={match?.role ?? 'Query'}>
      <small>
        <i className="dot" style={{ background: getSideColor(side) }} />
        {match ? `${match.role} · ${formatDistance(match.distance)}` : 'Query'} <SimulatedBadge when={item.simulated} />
      </small>
      <strong>{match || item.simulated ? item.object : item.name}</strong>
      <small>
        {(match || item.simulated) && `${item.name} · `}
        {[formatCount(item.pointCount, 'point'), details[side]].filter(Boolean).join(' · ')}
      </small>
    </figure>
  );
}
