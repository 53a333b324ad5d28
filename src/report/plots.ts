import * as Plot from '@observablehq/plot';
import { compareNames } from '../data/lists';
import { DEFAULT_METHODS, DESCRIPTORS, PAPER_METHODS, PARAMETERS, VARIANTS } from '../engine/catalog';
import type { Sweep } from '../engine/evaluation/curves';
import type { Evaluation, EvaluationRow } from '../engine/evaluation/evaluation';
import { type ConfusionCell, computeConfusion, type Level } from '../engine/evaluation/scores';
import type { ParameterSweep } from '../engine/evaluation/sweeps';
import type { DescriptorName } from '../features/descriptors';
import type { MethodName } from '../methods/table';
import { NO_MATCH } from './tables';

/** Okabe and Ito's colours and one of Tol's, which are distinguishable for colour-blind readers. */
const PALETTE = ['#e69f00', '#999999', '#56b4e9', '#009e73', '#c9bb1e', '#0072b2', '#d55e00', '#cc79a7', '#882255'];
const CORRECT_COLOR = '#0072b2';
const INCORRECT_COLOR = '#d55e00';

export interface Canvas {
  document: Document;
  width?: number;
}

/** A plot's marks carry a `data-pick` attribute, which says what a click on them means. */
const createPickRenderer =
  (getPick: (index: number) => string): Plot.RenderFunction =>
  (index, scales, values, dimensions, context, next) => {
    const group = next?.(index, scales, values, dimensions, context) ?? null;
    for (const child of group?.children ?? []) {
      const datum = (child as Element & { __data__: number | number[] }).__data__;
      child.setAttribute('data-pick', getPick([datum].flat()[0]));
    }
    return group;
  };

/** Methods that share a plot: those of one descriptor, or all for places. */
export function getMethodFamily(method: string): string {
  return VARIANTS[method as MethodName].family ?? method;
}

/** The default method joins every family, as the baseline. */
function selectFamilyRows({ rows, domain }: Evaluation, family: string): EvaluationRow[] {
  return rows.filter(({ method }) => getMethodFamily(method) === family || method === DEFAULT_METHODS[domain]);
}

export function getMethodColor(method: string): string {
  const family = PAPER_METHODS[VARIANTS[method as MethodName].domain].filter(
    (name) => getMethodFamily(name) === getMethodFamily(method),
  );
  return PALETTE[(family as string[]).indexOf(method)] ?? 'currentColor';
}

/** The set-distance paper's Figure 1, for one family of methods. */
export function plotCurves(
  evaluation: Evaluation,
  family: string,
  sweep: Sweep,
  canvas: Canvas,
  selected?: string,
): Element {
  const points = selectFamilyRows(evaluation, family).flatMap(({ method, details }) =>
    (details?.curves[sweep] ?? []).map(({ oneMinusPrecision: x, recall: y }) => ({ method, x, y })),
  );
  const label = family in DESCRIPTORS ? `Recall, ${DESCRIPTORS[family as DescriptorName].title}` : 'Recall';
  return plotLines(points, { domain: [0, 1], label: '1 − precision' }, { domain: [0, 1], label }, canvas, selected);
}

/** How often the correct object or place is among the first k. */
export function plotTopK(evaluation: Evaluation, family: string, canvas: Canvas, selected?: string): Element {
  const points = selectFamilyRows(evaluation, family).flatMap(({ method, topK }) =>
    topK.map((y, k) => ({ method, x: k + 1, y })),
  );
  return plotLines(points, { label: 'k' }, { domain: [0, 100], label: 'Recall at k, %' }, canvas, selected);
}

export function plotSweep({ parameter, points }: ParameterSweep, canvas: Canvas, selected?: string): Element {
  const x = { type: 'point', label: PARAMETERS[parameter].title, padding: 0.1 } as const;
  const lines = points.map(({ method, value, rate }) => ({ method, x: value, y: rate }));
  return plotLines(lines, x, { zero: true, nice: true, label: 'Recognition rate, %' }, canvas, selected);
}

/** A line for each method, with a legend beside them. A line's pick is its method. */
function plotLines(
  points: { method: string; x: number; y: number }[],
  x: Plot.ScaleOptions,
  y: Plot.ScaleOptions,
  canvas: Canvas,
  selected?: string,
): Element {
  const methods = [...new Set(points.map(({ method }) => method))];
  const getShortName = (method: string): string => method.split(':')[1]?.toUpperCase() ?? method;
  const legend = { frameAnchor: 'top-right', textAnchor: 'start', fontWeight: 700 } as const;
  return Plot.plot({
    ...canvas,
    height: 0.8 * (canvas.width ?? 640),
    marginRight: 30 + 6 * Math.max(2, ...methods.map((method) => getShortName(method).length)),
    marginBottom: 36,
    x: { ...x, grid: true },
    y: { ...y, grid: true },
    color: { type: 'identity' },
    marks: [
      Plot.line(points, {
        x: 'x',
        y: 'y',
        z: 'method',
        stroke: ({ method }) => getMethodColor(method),
        strokeWidth: ({ method }) => (method === selected ? 4 : 1.75),
        title: 'method',
        render: createPickRenderer((i) => points[i].method),
      }),
      ...methods.flatMap((method, i) => {
        const row = { ...legend, dy: 17 * i, render: createPickRenderer(() => method) };
        return [
          Plot.text(['●'], { ...row, dx: 6, fill: getMethodColor(method) }),
          Plot.text([getShortName(method)], { ...row, dx: 18 }),
        ];
      }),
    ],
  });
}

/** A cell's pick is the indices of its queries, joined by commas. */
export function plotConfusion(evaluation: Evaluation, row: EvaluationRow, level: Level, canvas: Canvas): Element {
  const cells = computeConfusion(row.outcomes, evaluation.queries, evaluation.gallery, level);
  const getPredicted = (cell: ConfusionCell): string => cell.predicted ?? NO_MATCH;
  const names = [...new Set(cells.flatMap((cell) => [cell.actual, getPredicted(cell)]))].sort(compareNames);
  const margin = Math.min(160, 34 + 6 * Math.max(...names.map((name) => name.length)));
  const width = Math.max(canvas.width ?? 640, margin + 12 * names.length);
  const maxCount = Math.max(...cells.map((cell) => cell.queries.length));
  const noun = evaluation.domain === 'places' ? 'place' : level;
  const position = { x: getPredicted, y: 'actual' };
  return Plot.plot({
    ...canvas,
    width,
    height: Math.min(width, margin + 48 * names.length),
    marginLeft: margin,
    marginBottom: 0.8 * margin + 10,
    padding: 0.06,
    grid: true,
    x: { domain: names, label: `Recognised ${noun}`, tickRotate: -45 },
    y: { domain: names, label: `True ${noun}` },
    color: { type: 'identity' },
    opacity: { type: 'identity' },
    marks: [
      Plot.cell(cells, {
        ...position,
        fill: (cell) => (cell.actual === cell.predicted ? CORRECT_COLOR : INCORRECT_COLOR),
        fillOpacity: (cell) => 0.25 + (0.5 * cell.queries.length) / maxCount,
        title: (cell) => `${cell.actual} taken for ${getPredicted(cell)}: ${cell.queries.length}`,
        rx: 2,
        render: createPickRenderer((i) => cells[i].queries.join(',')),
      }),
      Plot.text(cells, { ...position, text: (cell) => cell.queries.length, pointerEvents: 'none' }),
    ],
  });
}

/** A plot as a file of its own. */
export function serializeSvg(plot: Element): string {
  const copy = plot.cloneNode(true) as SVGElement;
  copy.style.cssText = 'background: white; color: black';
  // XML has no such entity, and allows no control characters, which a label may hold.
  const xml = copy.outerHTML.replaceAll('&nbsp;', '&#160;').replace(/(?![\t\n])\p{Cc}/gu, ' ');
  return xml.replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg"');
}
