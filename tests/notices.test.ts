import { expect, it, vi } from 'vitest';
import { showNotice } from '../src/app/store/notices';
import { getState } from '../src/app/store/state';
import { range } from '../src/data/lists';

it('never closes a notice with an Undo to make room for another', () => {
  const onClose = vi.fn();
  const undoTexts = range(7).map((index) => `Removed ${index}`);
  showNotice({ text: 'First question', persistent: true });
  for (const text of undoTexts)
    showNotice({ text, persistent: true, action: { title: 'Undo', run: vi.fn() }, onClose });
  showNotice({ text: 'Second question', persistent: true });
  expect(getState().notices.map(({ text }) => text)).toEqual([...undoTexts, 'Second question']);
  expect(onClose).not.toHaveBeenCalled();
});
