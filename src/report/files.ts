import type { Problem } from '../data/errors';
import type { Evaluation, EvaluationRow } from '../engine/evaluation/evaluation';
import type { ParameterSweep } from '../engine/evaluation/sweeps';
import { encodeNpy } from '../formats/npy';
import { getMethodFamily, plotConfusion, plotCurves, plotSweep, plotTopK, serializeSvg } from './plots';
import {
  formatConfusionCsv,
  formatCurvesCsv,
  formatMatchesCsv,
  formatProblemsCsv,
  formatResultsCsv,
  formatSweepCsv,
  formatViewsCsv,
} from './tables';

/** Its contents are generated lazily. */
export interface ReportFile {
  name: string;
  contents: () => string | Uint8Array<ArrayBuffer>;
  /** For a file about one method alone. */
  method?: string;
}

/** Everything that a detailed evaluation exports. Plots are drawn in `document`. `problems` are of files that were left out. */
export function createReportFiles(
  evaluation: Evaluation,
  sweeps: ParameterSweep[],
  document: Document,
  problems: Problem[] = [],
): ReportFile[] {
  const curves = [...new Set(evaluation.rows.map((row) => getMethodFamily(row.method)))].flatMap((family) => [
    ...(['threshold', 'nearest'] as const).map((sweep) => ({
      name: `curves-${family}-${sweep}.svg`,
      contents: () => serializeSvg(plotCurves(evaluation, family, sweep, { document })),
    })),
    { name: `top-k-${family}.svg`, contents: () => serializeSvg(plotTopK(evaluation, family, { document })) },
  ]);
  const sweepFiles = sweeps.flatMap((sweep) => [
    { name: `sweep-${sweep.parameter}.csv`, contents: () => formatSweepCsv(sweep) },
    { name: `sweep-${sweep.parameter}.svg`, contents: () => serializeSvg(plotSweep(sweep, { document })) },
  ]);
  return [
    { name: 'results.csv', contents: () => formatResultsCsv(evaluation) },
    { name: 'curves.csv', contents: () => formatCurvesCsv(evaluation) },
    ...curves,
    ...sweepFiles,
    { name: 'queries.csv', contents: () => formatViewsCsv(evaluation.queries) },
    { name: 'gallery.csv', contents: () => formatViewsCsv(evaluation.gallery) },
    ...(problems.length > 0 ? [{ name: 'failed.csv', contents: () => formatProblemsCsv(problems) }] : []),
    ...evaluation.rows.flatMap((row) => createRowFiles(evaluation, row, document)),
  ];
}

function createRowFiles(evaluation: Evaluation, row: EvaluationRow, document: Document): ReportFile[] {
  const { method, details } = row;
  const levels = evaluation.domain === 'objects' ? (['object', 'category'] as const) : (['object'] as const);
  const createFile = (suffix: string, contents: ReportFile['contents']): ReportFile => ({
    name: `${method.replace(':', '-')}-${suffix}`,
    contents,
    method,
  });
  return [
    createFile('matches.csv', () => formatMatchesCsv(evaluation, row)),
    ...levels.flatMap((level) => [
      createFile(`confusion-${level}.csv`, () => formatConfusionCsv(evaluation, row, level)),
      createFile(`confusion-${level}.svg`, () => serializeSvg(plotConfusion(evaluation, row, level, { document }))),
    ]),
    ...(details
      ? [
          createFile('distances.npy', () =>
            encodeNpy(details.matrix, [evaluation.queries.length, evaluation.gallery.length]),
          ),
        ]
      : []),
  ];
}
