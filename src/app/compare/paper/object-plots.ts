import * as Plot from '@observablehq/plot';
import type { DescriptorsExplanation } from '../../../client';
import { DESCRIPTORS, DISTANCES, type DistanceName } from '../../../client';
import { range } from '../../../data/lists';
import type { Size } from '../../shell/use-size';
import type { KeypointRef } from '../Keypoints';
import { getSideColor } from '../sides';

function getDescriptor({ sides, descriptor }: DescriptorsExplanation, { side, keypoint }: KeypointRef): Float32Array {
  const { length } = DESCRIPTORS[descriptor];
  return sides[side].descriptors.subarray(keypoint * length, (keypoint + 1) * length);
}

/** The first keypoint's descriptor as a line, over its partners' as areas. */
export function plotDescriptors(
  explanation: DescriptorsExplanation,
  [picked, ...partners]: KeypointRef[],
  size: Size,
): Element {
  return plotBins(explanation, size, 'Value', [
    ...partners.map((partner) =>
      Plot.areaY(getDescriptor(explanation, partner), {
        fill: getSideColor(partner.side),
        fillOpacity: 0.6,
        curve: 'step',
      }),
    ),
    Plot.lineY(getDescriptor(explanation, picked), {
      stroke: getSideColor(picked.side),
      strokeWidth: 1.25,
      curve: 'step',
    }),
  ]);
}

/** Each set's mean, within a band of one deviation, or of its extremes where the distance compares those. */
export function plotStatistics(explanation: DescriptorsExplanation, distance: DistanceName, size: Size): Element {
  const extremes = DISTANCES[distance].compares?.statistics.includes('minimum');
  const marks = explanation.sides.flatMap(({ statistics: { mean, deviation, minimum, maximum } }, side) => [
    Plot.areaY(mean, {
      y1: extremes ? minimum : mean.map((value, bin) => Math.max(0, value - deviation[bin])),
      y2: extremes ? maximum : mean.map((value, bin) => value + deviation[bin]),
      fill: getSideColor(side),
      fillOpacity: 0.22,
      curve: 'step',
    }),
    Plot.lineY(mean, { stroke: getSideColor(side), strokeWidth: 1.25, curve: 'step' }),
  ]);
  return plotBins(explanation, size, extremes ? 'Mean and extremes' : 'Mean ± deviation', marks.reverse());
}

/** What each bin adds to the distance from the query to each match; for L2, to its square. */
export function plotContributions(explanation: DescriptorsExplanation, distance: DistanceName, size: Size): Element {
  const { statistics = [], metric } = DISTANCES[distance].compares ?? {};
  const computeTerm = (a: number, b: number): number => {
    if (metric === 'chiSquared') return a + b > 0 ? (a - b) ** 2 / (2 * (a + b)) : 0;
    return metric === 'l2' ? (a - b) ** 2 : Math.abs(a - b);
  };
  const [query, ...matches] = explanation.sides.map((details) => details.statistics);
  const marks = matches.map((match, m) => {
    const contributions = query.mean.map((_, bin) =>
      statistics.reduce((total, name) => total + computeTerm(query[name][bin], match[name][bin]), 0),
    );
    return Plot.areaY(contributions, {
      fill: getSideColor(m + 1),
      fillOpacity: matches.length > 1 ? 0.65 : 1,
      curve: 'step',
    });
  });
  return plotBins(explanation, size, metric === 'l2' ? 'Adds to the squared distance' : 'Adds to the distance', marks);
}

function plotBins({ descriptor }: DescriptorsExplanation, size: Size, label: string, marks: Plot.Markish[]): Element {
  const { length, shapeLength } = DESCRIPTORS[descriptor];
  const parts = { x: [shapeLength, length], text: ['shape bins', 'colour bins'], frameAnchor: 'top', dy: -13 } as const;
  return Plot.plot({
    ...size,
    marginTop: 18,
    marginBottom: 18,
    marginRight: 14,
    ariaLabel: label,
    x: { domain: [0, length], label: null, tickSize: 3 },
    // A few bins are much larger than the rest.
    y: { label, type: 'sqrt', ticks: 2, grid: true, tickSize: 0 },
    marks: [
      ...marks,
      Plot.ruleX([shapeLength], { strokeOpacity: 0.3 }),
      Plot.ruleY([0], { strokeOpacity: 0.3 }),
      Plot.text(range(2), { ...parts, textAnchor: 'end', fillOpacity: 0.65 }),
    ],
  });
}
