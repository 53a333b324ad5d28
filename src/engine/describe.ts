import { InputError, withErrorContext } from '../data/errors';
import type { Job } from '../data/job';
import { assertWithinLimit, MAX_UNTHINNED_POINTS } from '../data/limits';
import { formatSize } from '../data/quantities';
import { countPoints, type Source } from '../data/source';
import { DESCRIPTOR_NAMES, DESCRIPTORS, type DescriptorName } from '../features/descriptors';
import type { Gpu } from '../gpu/gpu';
import { extractFeatures } from '../methods/set-distances/features';
import { resolveSettings, type Settings } from '../methods/settings';
import { measureSpacing } from '../preprocessing/measure';

export interface DescribeOptions extends Pick<Job, 'signal'> {
  /** `pfhrgb` by default. */
  descriptor?: DescriptorName;
  /** Indices into the points, instead of Harris3D's keypoints. */
  keypoints?: ArrayLike<number>;
  /** x, y, z for each point, instead of estimated normals. */
  normals?: ArrayLike<number>;
  settings?: Partial<Settings>;
}

/** Rows follow the finite points and the keypoints. A row without a value is NaN. */
export interface Features {
  /** x, y, z for each point. */
  normals: Float32Array;
  /** x, y, z for each keypoint, in metres. */
  keypoints: Float32Array;
  /** Each keypoint's index among the points. */
  keypointIndices: Uint32Array;
  /** `descriptorLength` values for each keypoint. */
  descriptors: Float32Array;
  descriptorLength: number;
}

/** `getGpu` is called only once the input is valid. */
export function describeSource(
  getGpu: () => Promise<Gpu>,
  { name, source }: { name: string; source: Source },
  { descriptor = DESCRIPTOR_NAMES[0], keypoints, normals, signal, ...options }: DescribeOptions,
): Promise<Features> {
  if (!DESCRIPTOR_NAMES.includes(descriptor))
    throw new InputError(`There is no descriptor "${descriptor}". They are ${DESCRIPTOR_NAMES.join(', ')}`);
  const settings = resolveSettings(options.settings);
  const given = { keypoints: keypoints && Array.from(keypoints), normals: normals && Float32Array.from(normals) };
  return withErrorContext(name, async () => {
    assertWithinLimit(MAX_UNTHINNED_POINTS, countPoints(source), 'points to describe');
    const features = await extractFeatures(await getGpu(), source, { descriptor, settings, signal, ...given });
    const isUndefined = (values: Float32Array): boolean => values.length > 0 && values.every(Number.isNaN);
    if (isUndefined(features.normals) || isUndefined(features.descriptors)) {
      const option = isUndefined(features.normals) ? 'normalRadius' : 'descriptorRadius';
      const [radius, spacing] = [settings[option], measureSpacing(source)].map(formatSize);
      throw new InputError(
        `has too few neighbours within ${radius} for any descriptor: its point spacing is ${spacing}, so the radius must be larger`,
        { option },
      );
    }
    const origin = source.kind === 'cloud' ? source.origin : [0, 0, 0];
    return {
      normals: features.normals,
      keypoints: features.centres.map((value, i) => value + origin[i % 3]),
      keypointIndices: features.keypoints,
      descriptors: features.descriptors,
      descriptorLength: DESCRIPTORS[descriptor].length,
    };
  });
}
