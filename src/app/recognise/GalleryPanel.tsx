import { type ReactNode, useMemo } from 'react';
import { compareNames } from '../../data/lists';
import { getLabelKey } from '../../data/view';
import { formatCount } from '../../report/plurals';
import { OpenButtons } from '../shell/OpenButtons';
import { SimulatedBadge } from '../shell/Thumbnail';
import { DOMAIN_TEXTS } from '../shell/text';
import { loadDemo } from '../store/demo';
import { addToGallery } from '../store/enrolment';
import { isSimulated, useDomainState, useStore } from '../store/state';
import { GalleryList } from './GalleryList';
import { GalleryMenu } from './GalleryMenu';
import { Samples } from './Samples';

const STORAGE_TEXTS = {
  persistent: 'Kept in this browser.',
  evictable: 'Kept in this browser, which may clear it: export a copy.',
  file: 'Kept in the gallery file.',
  memory: 'Kept only until the server stops: export a copy.',
};

export function GalleryPanel(): ReactNode {
  const gallery = useDomainState((domainState) => domainState.gallery);
  const openGallery = useStore((state) => state.openGallery);
  const persistent = useStore((state) => state.persistent);
  const domain = useStore((state) => state.domain);
  const texts = DOMAIN_TEXTS[domain];
  const idle = useStore((state) => state.tasks.length === 0 && state.engine.status === 'ready');
  const groups = useMemo(
    () => [...Map.groupBy(gallery, getLabelKey).values()].sort(([a], [b]) => compareNames(a.object, b.object)),
    [gallery],
  );
  const simulated = isSimulated(gallery);
  const samples = gallery.some((item) => item.sample);
  const storageText = STORAGE_TEXTS[openGallery?.storage ?? (persistent ? 'persistent' : 'evictable')];
  return (
    <section className="panel gallery" aria-label="Gallery" data-zone="gallery">
      <h2>
        Gallery <SimulatedBadge when={simulated} />
        {samples && <span className="badge">Real samples</span>}
      </h2>
      {openGallery && <GalleryMenu gallery={openGallery} />}
      <OpenButtons purpose="for the gallery" onOpen={addToGallery} />
      <p className="note">
        {gallery.length === 0
          ? `${texts.gallery}.`
          : `${formatCount(groups.length, texts.noun)}, ${formatCount(gallery.length, 'view')}. `}
        {gallery.length > 0 &&
          (simulated ? 'Your own will replace them.' : samples ? 'They are not stored.' : storageText)}
      </p>
      {gallery.length === 0 && idle && (
        <button type="button" onClick={loadDemo}>
          Load the simulated demo
        </button>
      )}
      <GalleryList groups={groups} />
      {domain === 'objects' && <Samples shown={samples} />}
    </section>
  );
}
