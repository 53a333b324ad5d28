import type { Thumbnail } from '../../client';
import { createMutex } from '../../data/job';
import { engine, getStoredGallery } from './engine';
import { getState, isStored, type ScanItem } from './state';

/** Enough for every list on screen. The least recently drawn are dropped. */
const MAX_CACHED_URLS = 2000;

const urls = new Map<number, string>();
const mutex = createMutex();

export function encodeThumbnail({ side, rgba }: Thumbnail): Promise<Blob> {
  const canvas = new OffscreenCanvas(side, side);
  // Keeps the pixels off the GPU, where they would queue behind the engine's work.
  canvas.getContext('2d', { willReadFrequently: true })?.putImageData(new ImageData(rgba, side), 0, 0);
  return canvas.convertToBlob();
}

/** Thumbnails are drawn one at a time, so that those scrolled past can be skipped. */
export async function getThumbnailUrl({ id }: Pick<ScanItem, 'id'>, signal: AbortSignal): Promise<string | undefined> {
  const draw = async (): Promise<void> => {
    if (signal.aborted || urls.has(id)) return;
    const { openGallery } = getState();
    const thumbnail = await (openGallery && isStored({ id })
      ? (await getStoredGallery(openGallery.id)).drawThumbnail(id)
      : engine.drawThumbnail({ id }));
    urls.set(id, URL.createObjectURL(await encodeThumbnail(thumbnail)));
    for (const [oldId, url] of urls.entries().take(Math.max(0, urls.size - MAX_CACHED_URLS))) {
      URL.revokeObjectURL(url);
      urls.delete(oldId);
    }
  };
  // A view that has been deleted meanwhile stays blank.
  if (!urls.has(id)) await mutex(draw).catch(() => undefined);
  return urls.get(id);
}
