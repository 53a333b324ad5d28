import type { ReactNode } from 'react';
import { loadDemo } from '../store/demo';
import { addToGallery } from '../store/enrolment';
import { isBusy, useStore } from '../store/state';
import { OpenButtons } from './OpenButtons';
import { DOMAIN_TEXTS } from './text';

/** What a tab shows while there is nothing to recognise objects by. */
export function EmptyGalleryMessage({ purpose }: { purpose: string }): ReactNode {
  const texts = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const busy = useStore(isBusy);
  return (
    <div className="empty prompt">
      <h2>{busy ? 'Working…' : `Add a gallery to ${purpose}`}</h2>
      <p>{texts.gallery}.</p>
      <div className="start-buttons">
        <OpenButtons purpose="for the gallery" onOpen={addToGallery} />
        <button type="button" disabled={busy} onClick={loadDemo}>
          Load the simulated demo
        </button>
      </div>
    </div>
  );
}
