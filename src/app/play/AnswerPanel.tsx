import type { ReactNode } from 'react';
import { formatConfidence, formatDistance } from '../../data/quantities';
import { formatCount } from '../../report/plurals';
import CameraMap from '../camera/CameraMap';
import { Thumbnail } from '../shell/Thumbnail';
import { formatMilliseconds } from '../shell/text';
import type { ScanItem } from '../store/state';
import type { FrameResult } from './frames';
import type { Player } from './store';

export function AnswerPanel({ player: { shown, rate }, name }: { player: Player; name: string }): ReactNode {
  const result = shown?.result;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <aside className="panel answer-panel" aria-label="In this frame" tabIndex={0}>
      <dl className="figures">
        <div>
          <dt>Frames a second</dt>
          <dd>{rate ? rate.toFixed(rate < 1 ? 2 : 1) : '–'}</dd>
        </div>
        <div>
          <dt>To recognise this one</dt>
          <dd>{result ? formatMilliseconds(result.milliseconds) : '–'}</dd>
        </div>
      </dl>
      {result?.place && <PlaceAnswer place={result.place} gallery={shown?.config.gallery ?? []} name={name} />}
      {result && !result.place && <ObjectAnswers result={result} />}
      {shown?.config.gallery.length === 0 && <p className="note">Add objects to the gallery to have these named.</p>}
    </aside>
  );
}

function ObjectAnswers({ result: { objects, lostTracks } }: { result: FrameResult }): ReactNode {
  const unknownCount = objects.filter(({ label }) => !label).length;
  return (
    <>
      <h2>{formatCount(objects.length - unknownCount, 'known object')}</h2>
      <ul className="rows" aria-label="Objects">
        {objects.map(
          ({ id, item, label, confidence, tint }, index) =>
            item && (
              <Match
                key={id ?? index}
                item={item}
                title={label}
                color={`rgb(${tint})`}
                figure={formatConfidence(confidence ?? 0)}
              />
            ),
        )}
      </ul>
      {unknownCount > 0 && <p className="note">Dashed boxes: {formatCount(unknownCount, 'unknown thing')}.</p>}
      {lostTracks.length > 0 && (
        <p className="note">Lost: {lostTracks.map(({ id, name }) => `${name} #${id}`).join(', ')}.</p>
      )}
    </>
  );
}

function PlaceAnswer(props: {
  place: NonNullable<FrameResult['place']>;
  gallery: ScanItem[];
  name: string;
}): ReactNode {
  const { place, gallery, name } = props;
  const {
    lists: [matches],
    verdict,
    cameraPose,
    trail,
  } = place;
  const match = verdict?.known === false ? undefined : matches[0]?.item;
  return (
    <>
      <div>
        <h2 className="place">{match?.object ?? 'Unknown place'}</h2>
        {verdict && (
          <p className="note">{verdict.reasons[0] ?? `Confidence ${formatConfidence(verdict.confidence)}`}</p>
        )}
      </div>
      {match && cameraPose && (
        <CameraMap name={name} cameraPose={cameraPose} match={match} gallery={gallery} trail={trail} />
      )}
      <ul className="rows" aria-label="Nearest places">
        {matches.map(({ item, distance }) => (
          <Match key={item.id} item={item} figure={formatDistance(distance)} />
        ))}
      </ul>
    </>
  );
}

function Match(props: { item: ScanItem; figure: string; title?: string; color?: string }): ReactNode {
  const { item, figure, title = item.object, color } = props;
  return (
    <li className="row">
      {color && <i className="dot" style={{ background: color }} />}
      <Thumbnail item={item} />
      <span className="names">
        <strong>{title}</strong>
        <small>{item.name}</small>
      </span>
      <span className="number">{figure}</span>
    </li>
  );
}
