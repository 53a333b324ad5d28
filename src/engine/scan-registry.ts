import { type Cloud, pickPoints } from '../data/cloud';
import { InputError } from '../data/errors';
import type { Frame } from '../data/frame';
import { findIndices, freeArray } from '../data/lists';
import { copySource, countElements } from '../data/source';
import type { Domain, View } from '../data/view';
import type { NormalizedView } from '../preprocessing/normalize';
import type { ScanHandle, ScanInput } from './api';
import { createView } from './scans';

/** A scan inside the engine. */
export interface ScanRecord extends NormalizedView, Pick<ScanHandle, 'scene' | 'path' | 'index' | 'split'> {
  /** Set once it is in metres, has a viewpoint and is thinned. */
  normalized?: boolean;
  /** The recorded frame, where `source` may have been thinned to a cloud. */
  frame?: Frame;
  /** The files of a frame that the caller read. */
  paths?: string[];
}

export function isHandle(scan: ScanInput): scan is Pick<ScanHandle, 'id'> {
  return typeof (scan as ScanHandle)?.id === 'number' && !('kind' in scan);
}

/** The scans that callers refer to by handle. */
export class ScanRegistry {
  private readonly records = new Map<number, ScanRecord>();
  private lastId = 0;

  /** `view` must be normalised. */
  hold(view: View & Partial<ScanRecord>): ScanHandle {
    const { domain, name, object, category, units, size, calibration, thinnedFrom, scene, path, index, split } = view;
    const id = --this.lastId;
    const entry = view.entry ?? { name, object, category, files: { cloud: name } };
    this.records.set(id, { ...view, entry, normalized: true });
    const colorScale = view.source.kind === 'frame' ? view.source.colorScale : undefined;
    const reading = { colorScale, units, size, calibration, thinnedFrom, scene, path, index, split };
    const pose = view.cameraPose && { cameraPose: [...view.cameraPose] };
    return { id, domain, name, object, category, ...countElements(view.source), ...reading, ...pose };
  }

  /** Holds the points of `cloud` that `isIncluded` selects, as an unlabelled scan. */
  holdPoints(cloud: Cloud, isIncluded: (point: number) => boolean, name: string): ScanHandle {
    const points = findIndices(cloud.positions.length / 3, isIncluded);
    if (points.length === 0) throw new InputError('has no points', { path: name });
    const source = pickPoints(cloud, points);
    return this.hold({ domain: 'objects', name, object: name, category: name, source, descriptions: {} });
  }

  /** The held scan, or a copy of the caller's, which the caller may then change. */
  resolve(scan: ScanInput, domain?: Domain, fallbackName?: string): ScanRecord {
    if (!isHandle(scan)) {
      const view = createView(scan, domain ?? 'objects', fallbackName);
      return { ...view, source: copySource(view.source) };
    }
    const record = this.records.get(scan.id);
    if (!record) throw new InputError(`The scan handle ${scan.id} has been released, or belongs to another engine`);
    return !domain || domain === record.domain ? record : { ...record, domain, normalized: false };
  }

  /** Frees the images that `resolve` copied from `scan` into `record`. Nothing may use them afterwards. */
  freeCopy(scan: ScanInput, { source }: ScanRecord): void {
    if (isHandle(scan) || source.kind !== 'frame') return;
    freeArray(source.depth);
    if (source.colors) freeArray(source.colors);
  }

  release(handles: Pick<ScanHandle, 'id'>[]): void {
    for (const { id } of handles) this.records.delete(id);
  }

  clear(): void {
    this.records.clear();
  }
}
