import { type ReactNode, useCallback } from 'react';
import { isSimulated, type ScanItem } from '../store/state';
import { getThumbnailUrl } from '../store/thumbnails';

const BLANK_IMAGE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";

/** Drawn once it is visible. */
export function Thumbnail({ item: { id } }: { item: ScanItem }): ReactNode {
  const observeImage = useCallback(
    (image: HTMLImageElement) => {
      const mounted = new AbortController();
      const observer = new IntersectionObserver(async (entries) => {
        if (entries.some(({ isIntersecting }) => isIntersecting))
          image.src = (await getThumbnailUrl({ id }, mounted.signal)) ?? BLANK_IMAGE;
      });
      observer.observe(image);
      return () => {
        mounted.abort();
        observer.disconnect();
      };
    },
    [id],
  );
  return <img key={id} ref={observeImage} className="thumbnail" src={BLANK_IMAGE} alt="" draggable={false} />;
}

export function SimulatedBadge({ when }: { when?: boolean }): ReactNode {
  return when && <span className="badge">Simulated</span>;
}

/** Marks answers that come from the demo's gallery. */
export function SimulatedGalleryBadge({ gallery }: { gallery: ScanItem[] }): ReactNode {
  return isSimulated(gallery) && <span className="badge">Simulated gallery</span>;
}
