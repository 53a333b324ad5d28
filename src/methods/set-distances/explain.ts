import type { Job } from '../../data/job';
import { range } from '../../data/lists';
import type { Capture } from '../../data/view';
import { DESCRIPTORS } from '../../features/descriptors';
import { convertToClouds } from '../../geometry/batch';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { STATISTICS } from '../../matching/distances';
import { readAllDistances } from '../../matching/matrices';
import { readRows, uploadBlock } from '../../matching/sets';
import { readDescription } from '../codec';
import type { DescriptorsExplanation, ObjectFeatureDetails } from '../explanation';
import { readFeatureDetails } from '../feature-details';
import { createCodec, type DescriptorConfig } from './codecs';
import { ensureDescribed } from './describe';
import { analyseSurface } from './surface';

export async function explainObjects(
  gpu: Gpu,
  captures: Capture[],
  config: DescriptorConfig,
  job: Job,
): Promise<DescriptorsExplanation> {
  await ensureDescribed(gpu, captures, [config.descriptor], config, job);
  const { length } = DESCRIPTORS[config.descriptor];
  const descriptions = captures.map((capture) => readDescription(capture, createCodec(config)));
  const sets = descriptions.map(({ descriptors }) => descriptors);
  const sources = captures.map(({ source }) => source);
  return gpu.run(async (scope) => {
    const keypoints = descriptions.map((description) => [...description.keypoints]);
    const surface = await analyseSurface(scope, sources, config.settings, config.useColor, { keypoints });
    const sides: ObjectFeatureDetails[] = [];
    for (const [c, details] of (
      await readFeatureDetails(scope, await convertToClouds(scope, sources), surface)
    ).entries()) {
      sides.push({ ...details, descriptors: sets[c], statistics: await readStatistics(scope, sets[c], length) });
    }
    return {
      kind: 'descriptors',
      descriptor: config.descriptor,
      sides,
      distances: await readAllDistances(scope, 'l1', sets, length),
      metric: 'L1',
      radius: config.settings.descriptorRadius,
    };
  }, job.signal);
}

async function readStatistics(
  scope: Scope,
  set: Float32Array,
  length: number,
): Promise<ObjectFeatureDetails['statistics']> {
  const rows =
    set.length > 0
      ? await readRows(scope, uploadBlock(scope, [set], length).statistics, STATISTICS.length, length)
      : set;
  const [mean, deviation, minimum, maximum] = range(STATISTICS.length).map((i) =>
    rows.slice(i * length, (i + 1) * length),
  );
  return { mean, deviation, minimum, maximum };
}
