import './evidence.css';
import { Download } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import type { PointState, ProjectedView, Projection } from '../../../client';
import type { Evidence } from '../../../data/answer';
import { formatPercent } from '../../../data/quantities';
import { downloadFile } from '../../shell/files';
import { Segmented } from '../../shell/Segmented';
import { useTask } from '../../shell/use-task';
import { getGallery } from '../../store/engine';
import type { RankedItem } from '../../store/state';
import type { Subject } from '../subject';
import { type Colouring, drawProjection, encodeProjections, PICTURE_SIDE, STATE_COLORS } from './draw';

const COLOURINGS: Record<Colouring, string> = { states: 'Tests', view: 'As taught', scan: 'Scan only' };

const STATE_TEXTS: Record<PointState, [title: string, meaning: string]> = {
  confirmed: ['Confirmed', 'The scan’s surface is there'],
  discolored: ['Other colour', 'The scan’s surface is there, but has another colour'],
  hidden: ['Hidden', 'Something nearer covers it'],
  contradicted: ['Contradicted', 'The sensor saw through it'],
  undecided: ['Undecided', 'The scan has no depth there, or another slope'],
};

/** Why a name was accepted or refused: the best match and a rival, each projected into the scan. */
export default function EvidenceView({ subject }: { subject: Subject }): ReactNode {
  const { query, scene, gallery, verdict } = subject;
  const [colouring, setColouring] = useState<Colouring>('states');
  const matches = listComparedMatches(subject);
  const inputs = matches.map(({ item, alignment }) => ({ viewId: item.id, pose: alignment?.pose }));
  const { value: projection, ...task } = useTask(JSON.stringify([query.id, inputs]), async (job) => {
    job.onProgress?.({ stage: 'Projecting the views', done: 0, total: 1 });
    return (await getGallery(gallery)).projectMatches({ id: query.id }, inputs, {
      ...job,
      scene: scene && { id: scene.id },
    });
  });
  const save = async (shown: Projection): Promise<void> =>
    downloadFile(`${query.name}.evidence.png`, await encodeProjections(shown, colouring));
  return (
    <div className="evidence" aria-busy={task.isPending}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section className="evidence-figures" aria-label="Evidence" tabIndex={0}>
        {projection &&
          matches.map(({ item, role }, index) => (
            <figure key={item.id} aria-label={role}>
              <figcaption>
                <small>{role}</small>
                <strong title={item.object}>{item.object}</strong>
              </figcaption>
              <Picture
                projection={projection}
                view={projection.views[index]}
                colouring={colouring}
                name={item.object}
              />
              {/* The first match's figures are its answer's, as the command line gives them. */}
              <Figures evidence={(index === 0 && verdict?.evidence) || projection.views[index]?.evidence} />
            </figure>
          ))}
        {!projection && !task.isPending && (
          <button type="button" onClick={task.retry}>
            Show the evidence
          </button>
        )}
      </section>
      <div className="toolbar">
        <Segmented label="Colour by" options={COLOURINGS} value={colouring} onChange={setColouring} />
        <ul className="state-legend" aria-label="Legend">
          {Object.entries(STATE_TEXTS).map(([state, [title, meaning]]) => (
            <li key={state} title={meaning}>
              <i className="dot" style={{ background: STATE_COLORS[state as PointState] }} /> {title}
            </li>
          ))}
        </ul>
        <button type="button" disabled={!projection} onClick={() => projection && save(projection)}>
          <Download size={13} /> Save picture
        </button>
      </div>
    </div>
  );
}

/** The best match, and the match that the user has selected or else the runner-up. */
function listComparedMatches({ matches, lists, verdict }: Subject): (RankedItem & { role: string })[] {
  const [best, runnerUp] = lists?.[0] ?? [];
  if (!best) return matches;
  const rival = matches[0].item === best.item ? runnerUp && { ...runnerUp, role: 'Runner-up' } : matches[0];
  const first = { ...best, role: verdict?.known === false ? 'Nearest, rejected' : 'Accepted' };
  return rival ? [first, { ...rival, role: `${rival.role}, rejected` }] : [first];
}

function Picture(props: {
  projection: Projection;
  view: ProjectedView | null;
  colouring: Colouring;
  name: string;
}): ReactNode {
  const { projection, view, colouring, name } = props;
  const paint = useCallback(
    (canvas: HTMLCanvasElement | null) => void (canvas && drawProjection(canvas, projection.image, view, colouring)),
    [projection, view, colouring],
  );
  return (
    <canvas
      ref={paint}
      width={PICTURE_SIDE}
      height={PICTURE_SIDE}
      role="img"
      aria-label={`${name}, projected into the scan`}
    />
  );
}

function Figures({ evidence }: { evidence: Evidence | null | undefined }): ReactNode {
  if (!evidence) return <p className="note">No pose of this view fits the scan.</p>;
  const { confirmed, hidden, contradicted, outline, print, colorDifference } = evidence;
  const rows = [
    ...Object.entries({ confirmed, hidden, contradicted }).map(([state, fraction]) => [
      ...STATE_TEXTS[state as PointState],
      formatPercent(fraction),
    ]),
    ['Outline', 'The share of its rim at which the scan has an edge', formatPercent(outline)],
    ['Print', 'The correlation of the two patterns, from −1 to 1', print?.toFixed(2)],
    ['Colour gap', '0.1 is noise, and 1 is another colour', colorDifference?.toFixed(2)],
  ];
  return (
    <dl className="number">
      {rows.map(([title, meaning, value = '–']) => (
        <div key={title} title={meaning}>
          <dt>{title}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
