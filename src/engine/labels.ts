import { InputError } from '../data/errors';
import { getMesh } from '../data/mesh';
import { parsePose } from '../data/pose';
import type { Domain, Label } from '../data/view';
import { getViewName, normalizeLabel } from '../formats/datasets/names';
import type { LabelledScan, ObjectViewOptions, PlaceViewOptions } from './api';
import { assertKnownKeys } from './options';
import { isHandle, type ScanRecord, type ScanRegistry } from './scan-registry';

/** The names that a user gives to the views that they enrol. */
export interface LabelOptions {
  object?: string;
  category?: string;
  place?: string;
}

/** The fields of a view that `options` determine. An object without a category is uncategorized. */
export function parseLabel({ object, category, place }: LabelOptions): Partial<Label & { domain: Domain }> {
  if (place && (object || category)) throw new InputError('Give a place, or an object and its category, but not both');
  const isInvalid = (name?: string): boolean =>
    name !== undefined && (typeof name !== 'string' || !normalizeLabel(name));
  if ([place, object, category].some(isInvalid)) throw new InputError('A name must be text, and not blank');
  if (place) return { domain: 'places', object: normalizeLabel(place), category: normalizeLabel(place) };
  const group = category ?? object;
  if (!group) return {};
  const named = object && { object: normalizeLabel(object) };
  return { domain: 'objects', category: normalizeLabel(group), uncategorized: !category, ...named };
}

/**
 * Copies the labels and scans now, since the caller may reuse them. The returned function names each view that has
 * neither a name nor a file by its number after `viewCount` others.
 */
export function resolveLabelledScans(scans: ScanRegistry, views: LabelledScan[]): (viewCount?: number) => ScanRecord[] {
  const resolved = views.map((given) => {
    assertKnownKeys(
      given ?? {},
      ['scan', 'object', 'category', 'place', 'view', 'at', 'objectPose', 'cameraPose'],
      'field of a view',
    );
    const {
      scan,
      view,
      at,
      objectPose,
      cameraPose,
      ...names
    }: LabelledScan & LabelOptions & ObjectViewOptions & PlaceViewOptions = given ?? {};
    // A mesh is named by its file.
    const meshFile = scan && typeof scan === 'object' && 'mesh' in scan && !names.place ? scan.file : undefined;
    const { domain, ...label } = parseLabel({ ...names, object: names.object ?? (meshFile && getViewName(meshFile)) });
    if (!isHandle(scan) && !label.object) throw new InputError('Give each scan an object or a place');
    const record = { ...scans.resolve(scan, domain), ...(domain && { uncategorized: undefined }), ...label };
    if (record.domain === 'places' && (at || objectPose))
      throw new InputError('A place is a whole frame. Give an object with a pixel or an object pose');
    if (getMesh(record.source) && (at || objectPose))
      throw new InputError('A mesh is a whole object in its own frame, so it takes no pixel and no object pose');
    if (at !== undefined && !(Array.isArray(at) && at.length === 2 && at.every(Number.isFinite)))
      throw new InputError('at must be two numbers: the column and the row of a pixel');
    if (at) Object.assign(record, { at: at.map(Math.round), normalized: false, descriptions: {} });
    if (objectPose !== undefined) record.objectPose = parsePose(objectPose, 'objectPose');
    if (cameraPose && record.domain !== 'places') throw new InputError('cameraPose is for a frame of a place');
    if (cameraPose !== undefined && cameraPose !== null) record.cameraPose = parsePose(cameraPose, 'cameraPose');
    if (isHandle(scan)) return { record, name: view ?? record.name, hasPath: true };
    return { record, name: view ?? (scan.file && getViewName(scan.file)), hasPath: Boolean(scan.file) };
  });
  return (viewCount = 0) =>
    resolved.map(({ record, hasPath, ...given }, index) => {
      const name = normalizeLabel(given.name ?? `view ${viewCount + index + 1}`);
      const files = hasPath ? record.entry.files : { cloud: `${record.object}, ${name}` };
      return { ...record, name, entry: { ...record.entry, files } };
    });
}
