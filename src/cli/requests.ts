import { z } from 'zod';
import { UNITS, type Units } from '../data/cloud';
import { InputError, withErrorContext } from '../data/errors';
import { convertColorPixel } from '../data/frame';
import { readObjectFile } from '../engine/files';
import { validateFrameOverrides } from '../engine/scans';
import { getMainPath } from '../formats/datasets/entry';
import { parseStamp } from '../formats/datasets/layouts';
import { listLabels, selectByLabel } from '../gallery/selection';
import type { DetectOptions, Frame, FrameOptions, Gallery, LabelledScan, Scan, Tracker } from '../index';
import type { ObjectMethod, PlaceMethod } from '../methods/table';
import { NODE_HOST } from '../node/host';
import { readCloud, readFrame } from '../node/index';
import { getSingleInput, loadSingleInput, readPoseFile } from './inputs';
import { parseLine } from './json-lines';

const optionalString = z.string().optional();
const optionalPose = z.union([z.string(), z.array(z.unknown())], 'should be a file or 16 numbers').optional();
const LENS = z.looseObject({ fx: z.number(), fy: z.number(), cx: z.number(), cy: z.number() });
const INPUT = {
  id: z.unknown().optional(),
  cloud: optionalString,
  units: z.enum(Object.keys(UNITS) as Units[]).optional(),
  color: optionalString,
  depth: optionalString,
  mask: optionalString,
  camera: z
    .union(
      [z.string(), LENS, z.object({ camera: LENS, colorCamera: LENS, depthToColor: z.any() })],
      'should be a file, a preset, or {fx, fy, cx, cy, depthScale}',
    )
    .optional(),
  depthScale: z.number().optional(),
  rectified: z.boolean().optional(),
  recording: optionalString,
  frame: z.int().nonnegative().optional(),
  topic: z
    .union([z.string().transform((name) => [name]), z.array(z.string())], 'should be a name or a list of names')
    .optional(),
};
const RANKING = { ...INPUT, method: optionalString, top: z.int().positive().optional() };

/** Strict, so that a misspelt field is refused and not ignored. */
const REQUEST = z.discriminatedUnion(
  'command',
  [
    z.strictObject({ command: z.literal('recognize'), ...RANKING }),
    z.strictObject({
      command: z.literal('detect'),
      ...INPUT,
      object: z.union([z.string(), z.array(z.string())], 'should be a name or a list of names').optional(),
      objects: z.array(z.string()).optional(),
      crop: z.array(z.number()).optional(),
      labels: optionalString,
      picture: optionalString,
    }),
    z.strictObject({ command: z.literal('locate'), ...RANKING }),
    z.strictObject({
      command: z.literal('enroll'),
      ...INPUT,
      object: optionalString,
      category: optionalString,
      place: optionalString,
      view: optionalString,
      at: z.array(z.number()).optional(),
      objectPose: optionalPose,
      cameraPose: optionalPose,
    }),
    z.strictObject({
      command: z.literal('track'),
      ...INPUT,
      stamp: z.strictObject({ sec: z.int(), nanosec: z.int() }).nullish(),
      frameId: z.string().nullish(),
      target: z.strictObject({ frameId: z.string(), pose: z.array(z.unknown()) }).optional(),
      tracker: optionalString,
      reset: z.boolean().optional(),
      objects: z.array(z.string()).optional(),
      searchInterval: z.number().nonnegative().optional(),
    }),
    z.strictObject({ command: z.literal('list'), id: INPUT.id }),
    z.strictObject({
      command: z.literal('remove'),
      id: INPUT.id,
      object: optionalString,
      category: optionalString,
      place: optionalString,
      view: optionalString,
    }),
  ],
  'should be recognize, detect, locate, track, enroll, list or remove',
);

type Request = z.infer<typeof REQUEST>;
type RequestOf<Command> = Extract<Request, { command: Command }>;
type ScanRequest = Exclude<Request, RequestOf<'list' | 'remove'>>;

/** What `serve` keeps between requests. */
export interface Session {
  gallery: Gallery;
  /** By the `tracker` of their requests, each with the JSON text of its options. */
  trackers: Map<string | undefined, { tracker: Tracker; options: string }>;
}

/** The response to one line of `serve`, unless it is blank. An error is a response too. */
export async function handleRequest(line: Buffer, session: Session): Promise<object | undefined> {
  let id: unknown = null;
  try {
    const parsed = parseLine(line);
    id = parsed?.id;
    return parsed && { id, ...(await executeRequest(validateRequest(parsed.value), session)) };
  } catch (error) {
    return { id, error: (error as Error).message };
  }
}

function validateRequest(value: unknown): Request {
  const { data, error } = REQUEST.safeParse(value);
  if (data) return data;
  throw new InputError(
    error.issues.map(({ path, message }) => `${path.join('.') || 'request'}: ${message}`).join('; '),
  );
}

async function executeRequest(request: Request, session: Session): Promise<object> {
  const { gallery } = session;
  if (request.command === 'list') {
    const { views, settings } = await gallery.listViews();
    return { views: views.length, labels: listLabels(views), settings };
  }
  if (request.command === 'remove') return removeLabel(request, gallery);
  const { scan, header } = await readScan(request);
  switch (request.command) {
    case 'track':
      return trackScan(scan, { ...header, ...request }, session);
    case 'recognize':
      return gallery.recognize(scan, { method: request.method as ObjectMethod, top: request.top });
    case 'detect': {
      const { object, objects, crop, labels, picture } = request;
      return gallery.detect(scan, { object, objects, crop, labels, picture } as DetectOptions);
    }
    case 'locate':
      return gallery.locate(scan as Frame, { method: request.method as PlaceMethod, top: request.top });
    case 'enroll': {
      const { object, category, place, view } = request;
      const at = request.at && convertColorPixel(request.at, scan as Frame);
      const [objectPose, cameraPose] = await Array.fromAsync(['objectPose', 'cameraPose'] as const, (field) =>
        typeof request[field] === 'string' ? readPoseFile(request[field], field) : request[field],
      );
      return gallery.enroll({ scan, object, category, place, view, at, objectPose, cameraPose } as LabelledScan);
    }
  }
}

async function removeLabel({ object, category, place, view }: RequestOf<'remove'>, gallery: Gallery): Promise<object> {
  const name = object ?? place;
  if (name === undefined || (place !== undefined && (object ?? category) !== undefined))
    throw new InputError('Give either object, with category if names repeat, or place');
  const { views } = await gallery.listViews();
  const candidates = views.filter(({ domain }) => domain === (place === undefined ? 'objects' : 'places'));
  const label = category === undefined ? name : `${category}/${name}`;
  const selected = await withErrorContext('the gallery', () => selectByLabel(label, view)(candidates));
  await gallery.remove(selected.map(({ id }) => id));
  return { removed: selected.length, views: views.length - selected.length };
}

/** `reset`, or other options than before, start a new tracker. It replaces the old one only if its first frame succeeds. */
async function trackScan(scan: Scan, request: RequestOf<'track'>, { gallery, trackers }: Session): Promise<object> {
  const { objects, searchInterval, stamp, frameId, target, reset } = request;
  const options = JSON.stringify({ objects, searchInterval });
  const kept = trackers.get(request.tracker);
  const tracker =
    kept?.options === options && !reset ? kept.tracker : await gallery.openTracker({ objects, searchInterval });
  const report = await tracker.track(scan, { stamp, frameId, target: target as FrameOptions['target'] });
  trackers.set(request.tracker, { tracker, options });
  return report;
}

/** `header` is that of a recording's frame. */
async function readScan(
  request: ScanRequest,
): Promise<{ scan: Scan; header?: Pick<FrameOptions, 'stamp' | 'frameId'> }> {
  const { command, cloud, units, color, depth, mask, camera, depthScale, rectified, recording, frame, topic } = request;
  const hasImages = Boolean(color || depth || mask);
  if (cloud && !hasImages && !recording)
    return {
      scan: await (command === 'enroll' ? readObjectFile(NODE_HOST, cloud, units) : readCloud(cloud, { units })),
    };
  if (depth && !cloud && !recording)
    return { scan: await readFrame({ color, depth, mask, camera, depthScale, rectified }) };
  if (!recording || cloud || hasImages) throw new InputError('Give either cloud, or color and depth, or recording');
  if (typeof camera === 'object') throw new InputError('camera must be a file or a preset for a recording');
  validateFrameOverrides(request);
  const options = { units, camera, depthScale, rectified, frame, topic };
  const files = await getSingleInput(recording, options);
  const loaded = await loadSingleInput(files, options);
  const header = loaded.header ?? { stamp: parseStamp(getMainPath({ files })) };
  return { scan: { ...loaded.source, file: recording, ...(loaded.units && { units: 'm' }) }, header };
}
