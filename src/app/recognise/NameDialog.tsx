import { type ReactNode, useId } from 'react';
import { normalizeLabel } from '../../formats/datasets/names';

interface NameDialogProps {
  title: string;
  /** Each field's label and first value. Only the first must be filled in. */
  fields: Record<string, string>;
  hint?: string;
  onSave: (...values: string[]) => void;
  onClose: () => void;
}

const showModal = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

export function NameDialog({ title, fields, hint, onSave, onClose }: NameDialogProps): ReactNode {
  const heading = useId();
  return (
    <dialog ref={showModal} className="name-dialog" aria-labelledby={heading} onClose={onClose}>
      <form
        method="dialog"
        onSubmit={({ currentTarget }) =>
          onSave(...[...new FormData(currentTarget).values()].map(String).map(normalizeLabel))
        }
      >
        <h2 id={heading}>{title}</h2>
        {Object.entries(fields).map(([label, value], i) => (
          <label key={label}>
            {label}
            <input
              type="text"
              name={label}
              defaultValue={value}
              autoComplete="off"
              onFocus={({ target }) => target.select()}
              {...(i === 0 && { required: true, pattern: '.*\\S.*' })}
            />
          </label>
        ))}
        {hint && <p className="note">{hint}</p>}
        <footer>
          <button type="button" onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>
            Close
          </button>
          <button type="submit">Save</button>
        </footer>
      </form>
    </dialog>
  );
}
