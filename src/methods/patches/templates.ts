import type { Source } from '../../data/source';
import type { Capture } from '../../data/view';
import { loadSources } from '../../data/view-loader';
import { loadBatch } from '../../geometry/batch';
import type { Scope } from '../../gpu/scope';
import { measureScale } from '../../preprocessing/measure';
import { createCloudCameras, createFrameCamera } from '../../verification/camera';
import { type RangeImage, renderRangeImage, type ScanKind, type UploadedScan } from '../../verification/range-image';
import { createTemplate, type Template } from '../../verification/template';
import { packCaptures } from './describe';
import { findSupport } from './support';

/** A template takes a few milliseconds to make and is as large as its source, so galleries do not store it. */
const cache = new WeakMap<Source, Template[]>();

/** One image, or six of a scan of all sides. */
export function renderScan(scope: Scope, scan: UploadedScan, kind: ScanKind | 'view'): RangeImage[] {
  const { source } = scan;
  const cameras =
    source.kind === 'frame' ? [createFrameCamera(source)] : createCloudCameras(source, measureScale(source));
  return cameras.map((camera) => renderRangeImage(scope, scan, camera, kind));
}

export function uploadScans(scope: Scope, sources: Source[]): UploadedScan[] {
  const batch = loadBatch(scope, sources);
  return sources.map((source, index) => ({ source, batch, index }));
}

/** Makes the templates of those `views` that have none yet, for `getTemplates`. */
export async function ensureTemplates(scope: Scope, views: Capture[]): Promise<void> {
  const missing = [...new Set(views)].filter(({ source }) => !cache.has(source));
  if (missing.length > 0) await loadSources(missing);
  for (const batch of packCaptures(missing)) {
    const sources = batch.map(({ source }) => source);
    await scope.runNested((inner) =>
      Promise.all(
        uploadScans(inner, sources).map(async (scan) => {
          const templates = await Promise.all(
            renderScan(inner, scan, 'view').map((image) => createTemplate(inner, image)),
          );
          const { source } = scan;
          if (source.kind === 'frame') templates[0].support = findSupport(source, templates[0]);
          cache.set(source, templates);
        }),
      ),
    );
  }
}

export function getTemplates({ source }: Capture): Template[] {
  return cache.get(source)?.filter(({ pointCount }) => pointCount > 0) ?? [];
}
