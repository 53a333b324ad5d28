import type { ReactNode } from 'react';
import type { OverrideChoices } from '../store/state';

const MAX_BUTTON_COUNT = 3;

/** A long group is a menu, unless it is a question and so has no current choice. */
export function ChoiceButtons({
  overrideChoices,
  onChosen,
}: {
  overrideChoices: OverrideChoices;
  onChosen?: () => void;
}): ReactNode {
  return overrideChoices.groups.map(({ label, choices }) => {
    const current = choices.findIndex((choice) => choice.current);
    const choose = (index: number): void => {
      onChosen?.();
      if (index !== current) overrideChoices.choose(choices[index].overrides);
    };
    return (
      <fieldset key={label} className="offer" aria-label={label}>
        {choices.length > MAX_BUTTON_COUNT && current >= 0 ? (
          <select aria-label={label} value={current} onChange={({ target }) => choose(target.selectedIndex)}>
            {choices.map(({ title }, i) => (
              <option key={title} value={i}>
                {title}
              </option>
            ))}
          </select>
        ) : (
          choices.map(({ title, current: pressed }, i) => (
            <button key={title} type="button" aria-pressed={pressed} onClick={() => choose(i)}>
              {title}
            </button>
          ))
        )}
      </fieldset>
    );
  });
}
