import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { range } from '../../../data/lists';
import { type Alignment, computeDisplacement, computeRotationAngle, IDENTITY } from '../../../data/pose';
import { formatLength, formatPercent } from '../../../data/quantities';
import { downloadFile } from '../../shell/files';
import { isDefaultMethod } from '../../store/state';
import type { Subject } from '../subject';
import { formatPoseFiles } from './pose-files';

interface PosePanelProps {
  subject: Subject;
  alignment?: Alignment | null;
  /** Whether a pose was sought, so that a missing `alignment` means that none fits. */
  isSought: boolean;
  /** More buttons. */
  children?: ReactNode;
}

/** Shows and exports the pose of a subject's first match in its query. */
export function PosePanel(props: PosePanelProps): ReactNode {
  const { subject, alignment, children } = props;
  return (
    <section className="pose" aria-label="Pose">
      <div>
        <h2>{alignment ? 'Pose' : 'No pose'}</h2>
        <p className="note">{describePose(props)}</p>
        <div className="buttons">
          {children}
          {alignment && <Exports subject={subject} alignment={alignment} />}
        </div>
      </div>
      {alignment && <Figures {...alignment} />}
    </section>
  );
}

function describePose({ subject, alignment, isSought }: PosePanelProps): string {
  const { object } = subject.matches[0].item;
  const status = subject.verdict?.known === false ? ', which was rejected,' : '';
  if (alignment) return `Takes the view of ${object}${status} into the query’s coordinates, in metres.`;
  if (isSought) return `No rigid motion lays this view of ${object} on the query.`;
  return isDefaultMethod(subject.method) ? 'Show the match to align this view.' : 'The paper’s methods seek no pose.';
}

function Figures({ pose, overlap, residual }: Alignment): ReactNode {
  const figures = {
    Overlap: formatPercent(overlap),
    Residual: formatLength(Number(residual.toFixed(residual < 0.001 ? 5 : 4))),
    Rotation: `${computeRotationAngle(IDENTITY, pose).toFixed(1)}°`,
    Translation: formatLength(Number(computeDisplacement(IDENTITY, pose).toFixed(4))),
  };
  return (
    <>
      <dl className="number">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <table className="number" aria-label="Transform">
        <tbody>
          {range(4).map((row) => (
            <tr key={row}>
              {range(4).map((column) => (
                <td key={column}>{(Number(pose[4 * row + column].toFixed(3)) || 0).toFixed(3)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Exports({ subject, alignment }: { subject: Subject; alignment: Alignment }): ReactNode {
  const { query } = subject;
  return Object.entries(formatPoseFiles(subject, alignment)).map(([format, text]) => (
    <button
      key={format}
      type="button"
      aria-label={`Export the pose as ${format.toUpperCase()}`}
      onClick={() => downloadFile(`${query.name}.pose.${format}`, `${text}\n`)}
    >
      <Download size={13} /> {format.toUpperCase()}
    </button>
  ));
}
