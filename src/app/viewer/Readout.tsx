import type { ReactNode } from 'react';
import { createVec3, type Vec3 } from '../../data/cloud';
import { getVec3 } from '../../data/framing';
import { formatCount } from '../../report/plurals';
import type { Pane, PickedPoint } from './layers';
import { formatPickDistance } from './marks';

interface ReadoutProps {
  panes: Pane[];
  picks: PickedPoint[];
  measuring: boolean;
  /** How many points. */
  selected?: number;
  hint?: string;
}

/** Says what is picked or measured, else what to do next. */
export function Readout({ panes, picks, measuring, selected, hint }: ReadoutProps): ReactNode {
  const rows = Object.entries({
    ...describePicks(panes, picks),
    Selected: selected && formatCount(selected, 'point'),
  }).filter(([, value]) => value);
  const prompt = measuring ? ['Click the first point.', 'Click the second point.'][picks.length] : hint;
  return (
    <div className="readout" aria-live="polite">
      {rows.length > 0 && (
        <dl className="number">
          {rows.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {prompt && <p>{prompt}</p>}
    </div>
  );
}

function describePicks(panes: Pane[], picks: PickedPoint[]): Record<string, string | null | undefined> {
  const [first, second] = picks;
  const formatVector = (vector: Vec3, digits: number): string =>
    vector.map((value) => value.toFixed(digits)).join(', ');
  if (!first) return {};
  if (second) {
    const offset = createVec3((axis) => second.position[axis] - first.position[axis]);
    return { Distance: formatPickDistance(picks), 'Along x, y, z': `${formatVector(offset, 4)} m` };
  }
  const { cloud, normals } = panes[first.pane].layers[first.layer];
  return {
    Position: `${formatVector(first.position, 4)} m`,
    Colour: cloud.colors && formatVector(getVec3(cloud.colors, first.point), 0),
    Normal: normals && formatVector(getVec3(normals, first.point), 2),
  };
}
