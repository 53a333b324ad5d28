import { getState, type Notice, setState } from './state';

const MAX_NOTICE_COUNT = 5;
const NOTICE_TIMEOUT_MS = 10_000;

let nextId = 0;

export function showNotice(fields: Omit<Notice, 'id'>): void {
  const notice = { ...fields, id: nextId++ };
  const existing = getState().notices.filter((other) => other.persistent || other.text !== notice.text);
  setState({ notices: [...existing, notice] });
  // Closing a notice with an action would discard its Undo, so only the user may close one.
  const evictable = existing.filter(({ action }) => !action);
  const evicted = evictable.find(({ persistent }) => !persistent) ?? evictable[0];
  if (evicted && existing.length >= MAX_NOTICE_COUNT) closeNotice(evicted);
  if (!notice.persistent) setTimeout(() => closeNotice(notice), NOTICE_TIMEOUT_MS);
}

export function closeNotice(notice: Notice, runAction = false): void {
  setState(({ notices: notes }) => ({ notices: notes.filter((other) => other !== notice) }));
  (runAction ? notice.action?.run : notice.onClose)?.();
}

export function closeNoticesByTopic(topic: NonNullable<Notice['topic']>): void {
  for (const notice of getState().notices) if (notice.topic === topic) closeNotice(notice);
}
