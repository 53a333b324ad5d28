import { type ReactNode, useId, useMemo } from 'react';
import { normalizeLabel } from '../../formats/datasets/names';
import { DOMAIN_TEXTS } from '../shell/text';
import { useDraftName } from '../store/draft';
import { useDomainState, useStore } from '../store/state';
import { teachQuery } from '../store/teaching';

const MAX_SUGGESTION_COUNT = 200;

/** Adds the view that is displayed to the gallery, under a new name or one that is there. */
export function TeachForm(): ReactNode {
  const { noun } = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const gallery = useDomainState((domainState) => domainState.gallery);
  const names = useMemo(
    () => [...new Set(gallery.map(({ object }) => object))].slice(-MAX_SUGGESTION_COUNT),
    [gallery],
  );
  const typed = useDraftName();
  const list = useId();
  return (
    <form
      className="teach"
      onSubmit={(event) => {
        event.preventDefault();
        void teachQuery(normalizeLabel(typed));
      }}
    >
      <input
        type="text"
        aria-label={`Name this ${noun}`}
        placeholder={`Name this ${noun}`}
        list={list}
        autoComplete="off"
        required
        pattern=".*\S.*"
        value={typed}
        onChange={({ target }) => useDraftName.setState(target.value)}
      />
      <datalist id={list}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <button type="submit">Add to gallery</button>
    </form>
  );
}
