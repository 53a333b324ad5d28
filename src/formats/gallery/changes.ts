import { z } from 'zod';
import type { GallerySettings, GalleryView, LearnedData, ViewLabel } from '../../data/gallery';
import { sum } from '../../data/lists';
import { getMesh } from '../../data/mesh';
import type { Description } from '../../data/view';
import { GALLERY_VERSION, LOG_VERSION } from './header';
import { encodeRecord } from './records';

/**
 * A gallery file is a log of changes. A label's `id` is the number of views added before its view in this file, whereas
 * `viewId` and `nextViewId` survive a rewrite.
 */
export type FileChange =
  | { change: 'add'; viewId: number; view: GalleryView }
  | ({ change: 'label'; id: number } & ViewLabel)
  | { change: 'settings'; settings: GallerySettings; nextViewId?: number }
  | { change: 'describe'; fingerprint: string; descriptions: Record<string, Description> }
  | { change: 'learn'; name: string; value: LearnedData[string] | null };

const vec3 = z.tuple([z.number(), z.number(), z.number()]);
const bytes = z.instanceof(Uint8Array);
const floats = z.instanceof(Float32Array);
const uints = z.instanceof(Uint32Array);
const count = z.int().nonnegative();
const optionalPose = z.array(z.number()).length(16).optional();
const label = {
  object: z.string(),
  category: z.string(),
  uncategorized: z.boolean().optional(),
  cameraPose: optionalPose,
};
const metadata = {
  domain: z.enum(['objects', 'places']),
  name: z.string(),
  ...label,
  viewId: count.optional(),
  objectPose: optionalPose,
  pointCount: count.optional(),
  triangleCount: count.optional(),
  sourceHeader: z
    .object({
      hasColor: z.boolean(),
      size: z.number(),
      cloud: z.object({ origin: vec3, viewpoint: vec3, outward: z.boolean().optional() }).optional(),
    })
    .optional(),
};
/** The keys and byte lengths of the descriptions that end an attachment, a record each. */
const parts = z.array(z.tuple([z.string(), count])).optional();

const MESH = z
  .object({
    positions: floats,
    origin: vec3,
    indices: uints,
    colors: bytes.nullable(),
    uvs: floats.nullable(),
    materials: z.array(z.object({ triangleCount: count, color: vec3, texture: bytes.nullable() })),
  })
  .refine(
    ({ positions, indices, colors, uvs }) =>
      indices.length % 3 === 0 &&
      (colors ?? positions).length === positions.length &&
      (!uvs || uvs.length === 2 * indices.length) &&
      indices.every((vertex) => 3 * vertex + 2 < positions.length),
  );
const CLOUD = z
  .object({
    kind: z.literal('cloud'),
    positions: floats,
    colors: bytes.nullable(),
    origin: vec3,
    viewpoint: vec3,
    outward: z.boolean().optional(),
    mesh: MESH.optional(),
  })
  .refine(({ positions, colors }) => positions.length % 3 === 0 && (colors ?? positions).length === positions.length);
const FRAME = z
  .object({
    kind: z.literal('frame'),
    width: count,
    height: count,
    colors: bytes.nullable(),
    depth: z.instanceof(Uint16Array),
    mask: bytes.nullable(),
    camera: z.object({
      fx: z.number(),
      fy: z.number(),
      cx: z.number(),
      cy: z.number(),
      depthScale: z.number(),
      distortion: z.array(z.number()).optional(),
    }),
  })
  .refine(({ width, height, colors, depth, mask }) =>
    [colors ? colors.length / 3 : depth.length, depth.length, (mask ?? depth).length].every(
      (pixels) => pixels === width * height,
    ),
  );

export const DESCRIPTION = z.object({ keypoints: uints, descriptors: floats });
export const DESCRIPTIONS = z.record(z.string(), DESCRIPTION);
export const CONTENTS = z.object({ source: z.discriminatedUnion('kind', [CLOUD, FRAME]), descriptions: DESCRIPTIONS });
export const LEARNED = z.union([bytes, floats, uints]);

/** Large data follows its change as a separate record of `attached` bytes, which a listing skips. */
export const CHANGE = z.discriminatedUnion('change', [
  z.object({ change: z.literal('add'), ...metadata, fingerprint: z.string(), attached: count, parts }),
  z.object({ change: z.literal('label'), id: count, ...label, name: z.string().optional() }),
  z.object({
    change: z.literal('settings'),
    settings: z.record(z.string(), z.union([z.number(), z.string(), z.boolean(), z.null()])),
    nextViewId: count.optional(),
  }),
  z.object({ change: z.literal('describe'), fingerprint: z.string(), attached: count, parts }),
  z.object({ change: z.literal('learn'), name: z.string(), attached: count }),
  // Version 1 has only whole views.
  z.object({ change: z.undefined().optional(), ...metadata, ...CONTENTS.shape }),
]);

/** The oldest format version whose readers keep all of `change`. Those of version 2 would drop a mesh. */
export function getRequiredVersion(change: FileChange): number {
  return change.change === 'add' && getMesh(change.view.source) ? GALLERY_VERSION : LOG_VERSION;
}

export function encodeChange(change: FileChange): Uint8Array<ArrayBuffer>[] {
  const data = getAttachment(change);
  const fields = change.change === 'add' ? { ...change.view, ...change } : change;
  const entries = 'descriptions' in fields ? Object.entries(DESCRIPTIONS.parse(fields.descriptions)) : [];
  const descriptions = entries.map(([, description]) => encodeRecord(description));
  const attachments = data ? [encodeRecord(data), ...descriptions] : [];
  const parts = entries.map(([key], i) => [key, descriptions[i].length]);
  const attached = sum(attachments.map(({ length }) => length));
  return [encodeRecord(CHANGE.parse({ ...fields, attached, parts })), ...attachments];
}

/** The first record of an attachment. Descriptions follow as `parts`, which older readers skip and compute again. */
function getAttachment(change: FileChange): unknown {
  if (change.change === 'add') return CONTENTS.parse({ source: change.view.source, descriptions: {} });
  if (change.change === 'describe') return {};
  return change.change === 'learn' ? change.value : null;
}
