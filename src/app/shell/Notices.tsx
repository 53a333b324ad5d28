import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ConnectionBanner } from '../server/ConnectionBanner';
import { closeNotice } from '../store/notices';
import { setState, useStore } from '../store/state';
import { ChoiceButtons } from './ChoiceButtons';

const MAX_LISTED_PROBLEMS = 500;

export function Notices(): ReactNode {
  const tasks = useStore((state) => state.tasks);
  const problems = useStore((state) => state.problems);
  const notices = useStore((state) => state.notices);
  return (
    <div className="notices">
      <ConnectionBanner />
      {problems.length > 0 && (
        <div className="notice problems" role="alert">
          <ul>
            {problems.slice(0, MAX_LISTED_PROBLEMS).map((problem) => (
              <li key={problem}>{problem}</li>
            ))}
            {problems.length > MAX_LISTED_PROBLEMS && <li>and {problems.length - MAX_LISTED_PROBLEMS} more</li>}
          </ul>
          <button type="button" className="quiet" aria-label="Dismiss" onClick={() => setState({ problems: [] })}>
            <X size={16} />
          </button>
        </div>
      )}
      {notices.map((notice) => (
        <div key={notice.id} className="notice message" role="status">
          <div>
            <p>{notice.text}</p>
            {notice.choices && <ChoiceButtons overrideChoices={notice.choices} onChosen={() => closeNotice(notice)} />}
            {notice.action && (
              <button type="button" onClick={() => closeNotice(notice, true)}>
                {notice.action.title}
              </button>
            )}
          </div>
          <button type="button" className="quiet" aria-label="Close" onClick={() => closeNotice(notice)}>
            <X size={16} />
          </button>
        </div>
      ))}
      {tasks.map(({ id, progress: { stage, done, total }, cancel }) => (
        <div key={id} className="notice task" role="status">
          <span>
            {stage} {total > 1 && <small>{`${done} of ${total}`}</small>}
          </span>
          <progress aria-label={stage} max={total} value={done > 0 ? done : undefined} />
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        </div>
      ))}
    </div>
  );
}
