import { InputError } from '../data/errors';
import type { Label } from '../data/view';
import { getMainPath } from '../formats/datasets/entry';
import { normalizeLabel } from '../formats/datasets/names';
import type { DetectionReport } from '../report/answers';
import type { DetectOptions, SceneImages } from './api';
import { validateCrop } from './crop';
import type { Host } from './host';
import type { ScanRecord } from './scan-registry';

const IMAGE_KINDS = ['labels', 'picture'] as const;
const MAX_LISTED_NAMES = 20;

/** Rejects bad options of `detect` before any work is done. No image may replace the scan's files or the gallery. */
export function validateDetectOptions(host: Host, scan: ScanRecord, galleryPath: string, options: DetectOptions): void {
  if (options.crop !== undefined) validateCrop(options.crop);
  for (const kind of IMAGE_KINDS) {
    const target = options[kind];
    if (target === undefined || target === false) continue;
    if (target !== true && !/\.png$/i.test(typeof target === 'string' ? target : ''))
      throw new InputError(`${kind} must be a path that ends in .png`);
    if (scan.source.kind !== 'frame')
      throw new InputError(`is a cloud, but ${kind} is an image of a frame`, { path: getMainPath(scan.entry) });
  }
  const outputs = IMAGE_KINDS.map((kind) => options[kind]).filter((target) => typeof target === 'string');
  const inputs = [galleryPath, ...(scan.paths ?? Object.values(scan.entry.files))].filter(
    (path) => typeof path === 'string',
  );
  if (outputs.length > 0) host.validateOutputs(outputs, inputs);
}

/** The names that `object` and `objects` give, or undefined to look for every object. */
export function resolveObjectNames(views: Label[], galleryPath: string, options: DetectOptions): string[] | undefined {
  if (options.object === undefined && options.objects === undefined) return undefined;
  const given = [options.object ?? [], options.objects ?? []].flat();
  if (given.length === 0 || given.some((name) => typeof name !== 'string'))
    throw new InputError('object must be a name, or a list of one or more');
  const enrolled = [...new Set(views.map(({ object }) => object))];
  const names = given.map(normalizeLabel);
  const missing = names.find((name) => !enrolled.includes(name));
  if (missing === undefined) return names;
  const listed = [...enrolled.slice(0, MAX_LISTED_NAMES), ...(enrolled.length > MAX_LISTED_NAMES ? ['…'] : [])];
  throw new InputError(`holds no object "${missing}". Its objects are ${listed.join(', ')}`, {
    code: 'unknown-object',
    path: galleryPath,
  });
}

/** Saves each image whose option is a path, and returns those whose option is true. */
export async function createSceneImages(
  host: Host,
  { source }: ScanRecord,
  labels: Int32Array,
  detections: DetectionReport[],
  options: DetectOptions,
): Promise<{ images?: SceneImages }> {
  const images: SceneImages = {};
  for (const kind of IMAGE_KINDS) {
    const target = options[kind];
    if (!target || source.kind !== 'frame') continue;
    const { encodeLabelImage, encodePicture } = await import('../report/scene-images');
    const bytes = (kind === 'labels' ? encodeLabelImage : encodePicture)(source, labels, detections);
    if (target === true) images[kind] = bytes;
    else await host.saveFile(target, bytes);
  }
  return Object.keys(images).length > 0 ? { images } : {};
}
