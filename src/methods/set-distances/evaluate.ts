import { type Capture, hasColor } from '../../data/view';
import { DESCRIPTORS } from '../../features/descriptors';
import type { Gpu } from '../../gpu/gpu';
import { DISTANCES } from '../../matching/distances';
import { forEachRow } from '../../matching/matrices';
import { readDescription } from '../codec';
import type { DescribeOptions, EvaluationSummary } from '../method';
import { createCodec } from './codecs';
import { ensureDescribed } from './describe';
import { getPyramid, listDescriptors, type SetMethod, splitMethodName } from './variants';

/** Distances that share a GPU pass are computed together. */
export async function evaluateSets(
  gpu: Gpu,
  gallery: readonly Capture[],
  queries: readonly Capture[],
  options: DescribeOptions<SetMethod>,
  visit: (method: SetMethod, query: number, distances: Float32Array) => void,
): Promise<EvaluationSummary<SetMethod>> {
  const { methods, settings, signal } = options;
  const captures = [...gallery, ...queries];
  const useColor = captures.every(hasColor);
  const descriptors = listDescriptors(methods);
  const describingSeconds = await ensureDescribed(gpu, captures, descriptors, { settings, useColor }, options);

  const seconds = new Map<SetMethod, number>();
  for (const group of Map.groupBy(methods, getPassKey).values()) {
    options.onProgress?.({ stage: 'Matching', done: seconds.size, total: methods.length });
    const { descriptor } = splitMethodName(group[0]);
    const codec = createCodec({ descriptor, settings, useColor });
    const job = {
      queries: queries.map((capture) => readDescription(capture, codec).descriptors),
      gallery: gallery.map((capture) => readDescription(capture, codec).descriptors),
      length: DESCRIPTORS[descriptor].length,
      distances: group.map((method) => splitMethodName(method).distance),
      pyramid: getPyramid(descriptor, settings),
      signal,
    };
    const start = performance.now();
    await forEachRow(gpu, job, (query, rows) => {
      for (const [m, row] of rows.entries()) visit(group[m], query, row);
    });
    const total = describingSeconds[descriptors.indexOf(descriptor)] + (performance.now() - start) / 1000;
    for (const method of group) seconds.set(method, total);
  }
  return { usedColor: useColor, seconds };
}

function getPassKey(method: SetMethod): string {
  const { descriptor, distance } = splitMethodName(method);
  return `${descriptor} ${DISTANCES[distance].pass ?? distance}`;
}
