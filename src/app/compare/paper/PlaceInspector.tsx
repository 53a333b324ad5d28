import * as Plot from '@observablehq/plot';
import { type ReactNode, useCallback } from 'react';
import type { WordsExplanation } from '../../../client';
import { Figure } from '../../shell/Figure';
import type { Size } from '../../shell/use-size';
import type { KeypointRef } from '../Keypoints';
import { getSideColor } from '../sides';
import { findNearestKeypoints } from './correspondences';
import { KeypointHeader } from './KeypointHeader';

interface Series {
  side: number;
  values: Float32Array;
}

const MARGINS = { marginTop: 18, marginBottom: 30, marginLeft: 40 };

export default function PlaceInspector({
  explanation,
  picked,
}: {
  explanation: WordsExplanation;
  picked: KeypointRef | null;
}): ReactNode {
  return picked ? <ShapePlots explanation={explanation} picked={picked} /> : <WordPlots explanation={explanation} />;
}

function WordPlots({ explanation: { histograms, shapeTitle } }: { explanation: WordsExplanation }): ReactNode {
  const drawImage = useCallback((size: Size) => plotWords(histograms[0], 'SURF words', size), [histograms]);
  const drawShape = useCallback(
    (size: Size) => plotWords(histograms[1], `${shapeTitle} words`, size),
    [histograms, shapeTitle],
  );
  return (
    <>
      <header>
        <h2>Word histograms</h2>
        <p className="note">Click a keypoint to see its spin image and its distribution.</p>
      </header>
      {histograms.length > 0 && <Figure draw={drawImage} />}
      {histograms.length > 0 && <Figure draw={drawShape} />}
    </>
  );
}

function ShapePlots({ explanation, picked }: { explanation: WordsExplanation; picked: KeypointRef }): ReactNode {
  const drawSpins = useCallback(
    (size: Size) => plotSpinImages(listSeries(explanation, picked, 'spins'), explanation.radius, size),
    [explanation, picked],
  );
  const drawDistributions = useCallback(
    (size: Size) =>
      plotHistograms(
        listSeries(explanation, picked, 'distributions'),
        explanation.radius / 8,
        'Shape distribution',
        size,
        'Metres between two points',
      ),
    [explanation, picked],
  );
  return (
    <>
      <KeypointHeader explanation={explanation} picked={picked} />
      <div className="side-by-side">
        <Figure draw={drawSpins} />
        <Figure draw={drawDistributions} />
      </div>
    </>
  );
}

function listSeries(explanation: WordsExplanation, picked: KeypointRef, kind: 'spins' | 'distributions'): Series[] {
  return [picked, ...findNearestKeypoints(explanation, picked)].flatMap(({ side, keypoint }) => {
    const values = explanation.sides[side][kind][keypoint];
    return values ? { side, values } : [];
  });
}

function plotWords(histograms: Float32Array[], label: string, size: Size): Element {
  return plotHistograms(
    histograms.map((values, side) => ({ side, values })),
    1,
    label,
    { ...size, marginBottom: 18 },
    null,
  );
}

/** The first series as a line, over the others as bars. */
function plotHistograms(
  series: Series[],
  binWidth: number,
  label: string,
  layout: Plot.PlotOptions,
  xLabel: string | null,
): Element {
  const marks = series.map(({ side, values }, i) => {
    const steps = [...values, values[values.length - 1]];
    const shape = { x: (_: number, bin: number) => bin * binWidth, curve: 'step-after' } as const;
    return i === 0
      ? Plot.lineY(steps, { ...shape, stroke: getSideColor(side) })
      : Plot.areaY(steps, { ...shape, fill: getSideColor(side), fillOpacity: 0.6 });
  });
  const y = { label, ticks: 2, grid: true, zero: true, tickFormat: '~%' };
  return Plot.plot({ ...MARGINS, ...layout, ariaLabel: label, x: { label: xLabel }, y, marks: marks.reverse() });
}

function plotSpinImages(series: Series[], radius: number, size: Size): Element {
  const nodes = series.flatMap(({ side, values }) =>
    Array.from(values, (weight, node) => ({
      side,
      weight,
      x: (Math.floor(node / 10) * radius) / 9,
      y: ((node % 10) / 4.5 - 1) * radius,
    })),
  );
  const maxWeight = Math.max(...nodes.map(({ weight }) => weight));
  const [dx, dy] = [radius / 18, radius / 9];
  return Plot.plot({
    ...MARGINS,
    ...size,
    ariaLabel: 'Spin image',
    fx: { axis: null },
    x: { label: 'Metres from the normal', ticks: 3 },
    y: { label: 'Spin image: metres along the normal', ticks: 3 },
    color: { type: 'identity' },
    marks: [
      Plot.rect(nodes, {
        fx: 'side',
        x1: ({ x }) => x - dx,
        x2: ({ x }) => x + dx,
        y1: ({ y }) => y - dy,
        y2: ({ y }) => y + dy,
        fill: ({ side }) => getSideColor(side),
        fillOpacity: ({ weight }) => 0.06 + 0.94 * Math.sqrt(weight / maxWeight),
      }),
    ],
  });
}
