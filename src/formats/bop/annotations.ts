import { z } from 'zod';
import type { Vec3 } from '../../data/cloud';
import { InputError } from '../../data/errors';
import type { Camera } from '../../data/frame';
import { normalizeVec3 } from '../../data/framing';
import { assertWithinLimit, MAX_TABLE_BYTES } from '../../data/limits';
import { range } from '../../data/lists';
import { composePoses, createPose, createTranslation, IDENTITY, invertPose, type Pose } from '../../data/pose';

// BOP's JSON files. Their lengths are millimetres, and become metres here.

/** BOP samples a continuous symmetry so that no vertex moves more than 1% of the diameter in one step. */
const ROTATION_STEP_COUNT = Math.ceil(Math.PI / 0.01);
const MAX_SYMMETRY_COUNT = 100_000;

const id = z.int().nonnegative();
const vec3 = z.tuple([z.number(), z.number(), z.number()]);
const createNumberList = (length: number) =>
  z.preprocess((value) => (Array.isArray(value) ? value.flat() : value), z.array(z.number()).length(length));
/** An object whose keys are ids, with or without leading zeros. */
const createIdMap = <T>(value: z.ZodType<T>) =>
  z
    .record(z.string().regex(/^\d+$/), value)
    .transform((record) => new Map(Object.entries(record).map(([key, entry]) => [Number(key), entry])));

const MODEL_INFO = z.object({
  diameter: z.number().positive(),
  symmetries_discrete: z.array(createNumberList(16)).default([]),
  symmetries_continuous: z
    .array(z.object({ axis: vec3.refine((axis) => axis.some(Boolean)), offset: vec3 }))
    .default([]),
});

export type ModelInfo = z.infer<typeof MODEL_INFO>;

export const MODELS_INFO = createIdMap(MODEL_INFO);

export const CAMERAS = createIdMap(
  z
    .object({
      cam_K: createNumberList(9).refine(([fx, , , , fy]) => fx > 0 && fy > 0, 'should have positive focal lengths'),
      depth_scale: z.number().positive().default(1),
    })
    .transform(
      ({ cam_K: [fx, , cx, , fy, cy], depth_scale }): Camera => ({ fx, fy, cx, cy, depthScale: 1000 / depth_scale }),
    ),
);

export const TRUTHS = createIdMap(
  z.array(
    z
      .object({ obj_id: id, cam_R_m2c: createNumberList(9), cam_t_m2c: createNumberList(3) })
      .transform(({ obj_id: objectId, cam_R_m2c: rotation, cam_t_m2c: translation }) => {
        const metres = translation.map((value) => value / 1000);
        return { objectId, pose: createPose(rotation, metres) };
      }),
  ),
);

export const VISIBLE_FRACTIONS = createIdMap(
  z.array(z.object({ visib_fract: z.number() }).transform((info) => info.visib_fract)),
);

/** The files of 2024 list only images. */
export const TARGETS = z.array(
  z.object({ scene_id: id, im_id: id, obj_id: id.optional(), inst_count: id.max(10_000).default(1) }),
);

export function parseAnnotations<T>(bytes: Uint8Array, schema: z.ZodType<T>): T {
  assertWithinLimit(MAX_TABLE_BYTES, bytes.length, 'bytes');
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new InputError(`is not valid JSON in UTF-8 (${(error as Error).message})`);
  }
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`does not follow the BOP format at "${path.join('.')}" (${message})`);
}

/** Every transform that maps a model to itself, the identity included. */
export function listSymmetries({ symmetries_discrete: discrete, symmetries_continuous: axes }: ModelInfo): Pose[] {
  assertWithinLimit(
    MAX_SYMMETRY_COUNT,
    (1 + discrete.length) * Math.max(1, ROTATION_STEP_COUNT * axes.length),
    'symmetries',
  );
  const flips = [
    IDENTITY,
    ...discrete.map((matrix) => matrix.map((value, i) => (i < 12 && i % 4 === 3 ? value / 1000 : value))),
  ];
  const rotations = axes.flatMap(({ axis, offset }) => {
    const toAxis = createTranslation(offset.map((value) => value / 1000) as Vec3);
    return range(ROTATION_STEP_COUNT).map((step) =>
      composePoses(
        toAxis,
        createAxisRotation(normalizeVec3(axis), (2 * Math.PI * step) / ROTATION_STEP_COUNT),
        invertPose(toAxis),
      ),
    );
  });
  return axes.length > 0 ? flips.flatMap((flip) => rotations.map((rotation) => composePoses(rotation, flip))) : flips;
}

function createAxisRotation([x, y, z]: Vec3, angle: number): Pose {
  const [c, s] = [Math.cos(angle), Math.sin(angle)];
  const t = 1 - c;
  return [
    [t * x * x + c, t * x * y - s * z, t * x * z + s * y, 0],
    [t * x * y + s * z, t * y * y + c, t * y * z - s * x, 0],
    [t * x * z - s * y, t * y * z + s * x, t * z * z + c, 0],
    [0, 0, 0, 1],
  ].flat();
}
