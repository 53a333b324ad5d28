import { type ReactNode, useMemo } from 'react';
import { formatConfidence } from '../../data/quantities';
import { formatCount } from '../../report/plurals';
import { Thumbnail } from '../shell/Thumbnail';
import { pickSegment } from '../store/scenes';
import { type SceneResult, useDomainState } from '../store/state';
import { listSegmentStyles } from './segments';

/** The known objects come first. */
export function SegmentList({ scene }: { scene: SceneResult }): ReactNode {
  const picked = useDomainState((domainState) => domainState.part?.segments);
  const styles = useMemo(() => listSegmentStyles(scene), [scene]);
  const order = [...styles.keys()].sort((a, b) => Number(!styles[a].name) - Number(!styles[b].name));
  return (
    <ul className="rows segments" aria-label="Things in the scene">
      {order.map((s) => {
        const [{ item, ranking }, { name, title, color }] = [scene.segments[s], styles[s]];
        return (
          <li key={item.id}>
            <button
              type="button"
              className="row"
              aria-pressed={picked?.includes(s) ?? false}
              onClick={({ shiftKey }) => pickSegment(scene, s, shiftKey)}
            >
              <i className="dot" style={{ background: color }} />
              <Thumbnail item={item} />
              <span className="names">
                <strong>{title}</strong>
                <small>{formatCount(item.pointCount, 'point')}</small>
              </span>
              {name && ranking.verdict && (
                <span className="number">{formatConfidence(ranking.verdict.confidence)}</span>
              )}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
