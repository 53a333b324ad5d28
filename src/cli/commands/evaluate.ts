import { type Command, Option } from 'commander';
import { join } from 'pathe';
import { InputError } from '../../data/errors';
import type { Domain } from '../../data/view';
import type { ScanHandle } from '../../engine/api';
import type { Evaluation, EvaluationRow } from '../../engine/evaluation/evaluation';
import { findLabelProblem } from '../../engine/evaluation/label-check';
import type { Rate } from '../../engine/evaluation/scores';
import { PARAMETERS, type ParameterName, type ParameterSweep } from '../../engine/evaluation/sweeps';
import { PAPER_FRAME_STEP } from '../../formats/datasets/washington';
import { resolveSettings, type Settings } from '../../methods/settings';
import { getMethod, parseMethods } from '../../methods/table';
import { saveFile } from '../../node/disk';
import { describeSetup, formatRate } from '../../report/tables';
import { addSettingOptions, formatMethodHelp } from '../engine-options';
import { addExamples } from '../help';
import { readScans } from '../inputs';
import { addCommonOptions, collectValues, type InputOptions, parsePositiveInteger } from '../options';
import { formatTable, onProgress, printNotice, printResult } from '../terminal';
import { withEngine } from '../with-engine';
import { definePosesCommand } from './evaluate-poses';

interface EvaluateOptions extends InputOptions, Partial<Settings> {
  method?: string[];
  report?: string;
  protocol?: 'paper';
  every?: number;
  sweep?: true | ParameterName[];
}

const getInterval = ({ low, high }: Rate): number[] => [low, high];
const formatRateCells = (rate: Rate): string[] => formatRate(rate).map((text, index) => (index ? `(${text})` : text));

/** What each domain prints of a method: as table cells, and as JSON. */
const COLUMNS: Record<
  Domain,
  { header: string[]; toCells(row: EvaluationRow): string[]; toResult(row: EvaluationRow): object }
> = {
  objects: {
    header: ['category %', '(95%)', 'object %', '(95%)', 'top 3 %'],
    toCells: ({ category, object, topK }) => [
      ...formatRateCells(category),
      ...formatRateCells(object),
      topK[2].toFixed(1),
    ],
    toResult: ({ method, category, object, seconds, topK }) => ({
      method,
      category: category.percent,
      object: object.percent,
      seconds,
      categoryInterval: getInterval(category),
      objectInterval: getInterval(object),
      topK,
    }),
  },
  places: {
    header: ['rate %', '(95%)', 'top 3 %', 'top 10 %'],
    toCells: ({ object, topK }) => [...formatRateCells(object), topK[2].toFixed(1), topK[9].toFixed(1)],
    toResult: ({ method, object, seconds, topK }) => ({
      method,
      rate: object.percent,
      seconds,
      interval: getInterval(object),
      topK,
    }),
  },
};

export function defineCommand(group: Command): void {
  const addCommand = (domain: Domain, layout: string, ...extraOptions: Option[]): Command => {
    const command = group
      .command(domain)
      .argument('<dataset>', `a table, or ${layout}; with no split, each view is left out in turn`)
      .option('--method <method>', `${formatMethodHelp(domain)}, or paper for all; may be repeated`, collectValues)
      .option('--report <directory>', 'write tables, plots and distance matrices there');
    for (const option of extraOptions) command.addOption(option);
    addSettingOptions(addCommonOptions(command), domain);
    return command.action((path, options) => runEvaluation(domain, path, options));
  };
  addCommand(
    'objects',
    'category/object/file directories',
    new Option('--protocol <name>', 'split the Washington data set by camera height').choices(['paper']),
    new Option('--every <n>', `with --protocol, take every nth frame (default: ${PAPER_FRAME_STEP})`).argParser(
      parsePositiveInteger,
    ),
  ).description('compare descriptors and distances');
  addCommand(
    'places',
    'a directory of frames for each place',
    new Option('--sweep [parameters...]', "repeat the paper's sweeps, or only those named").choices(
      Object.keys(PARAMETERS),
    ),
  ).description('compare image, shape and fused descriptions');
  definePosesCommand(group);
  addExamples(
    group,
    'evaluate objects my-objects',
    'evaluate poses ycbv --results poses.csv',
    'evaluate places my-rooms --method paper --report report',
  );
}

async function runEvaluation(domain: Domain, path: string, options: EvaluateOptions): Promise<void> {
  const { protocol, every, sweep = [], report } = options;
  const methods = parseMethods(options.method ?? [], domain);
  const job = { settings: resolveSettings(options), onProgress };
  if (every && !protocol) throw new InputError('--every belongs to --protocol paper');
  const parameters = sweep === true ? (Object.keys(PARAMETERS) as ParameterName[]) : sweep;
  await withEngine(async (engine) => {
    const protocolStep = protocol && (every ?? PAPER_FRAME_STEP);
    const { entries, scans } = await readScans(engine, [path], options, { domain, protocolStep });
    const [views, queries] = ['gallery', 'query'].map((side) => scans.filter(({ split }) => split === side));
    // Every file of one side was bad, and has been reported.
    if (views.length === 0 || (queries.length === 0 && entries.some(({ split }) => split === 'query')))
      return printResult(options, { results: [] }, []);
    const gallery = await engine.openViews(views.map((scan) => ({ scan })));
    const labelled = queries.map((scan) => ({ scan }));
    const evaluation = await gallery.evaluate(labelled, { ...job, methods, detailed: Boolean(report) });
    const sweeps = await Array.fromAsync(parameters, (parameter) => gallery.sweep(labelled, parameter, job));
    printWarnings(evaluation, evaluation.leaveOneOut ? views : queries);
    if (report) await writeReport(report, evaluation, sweeps);
    const { leaveOneOut, usedColor, rows } = evaluation;
    const setup = { queries: evaluation.queries.length, gallery: views.length, leaveOneOut, usedColor };
    const { header, toCells, toResult } = COLUMNS[domain];
    const table = formatTable([
      ['method', ...header, 'seconds'],
      ...rows.map((row) => [row.method, ...toCells(row), row.seconds.toFixed(2)]),
    ]);
    printResult(options, { ...setup, results: rows.map(toResult), ...(domain === 'places' && { sweeps }) }, [
      describeSetup(evaluation),
      ...table,
      ...sweeps.flatMap(formatSweep),
    ]);
  });
}

function printWarnings({ rows, gallery, leaveOneOut }: Evaluation, queries: ScanHandle[]): void {
  const reason = getMethod(rows[0].method).noDescriptorsReason;
  for (const [index, { path }] of queries.entries())
    if (rows.some((row) => row.outcomes[index].nearest < 0))
      printNotice(`${path}: counts as an error, since it ${reason}`);
  const labelProblem = findLabelProblem(gallery, leaveOneOut ? [] : queries);
  if (labelProblem) printNotice(`${labelProblem}, so these rates say nothing`);
}

async function writeReport(directory: string, evaluation: Evaluation, sweeps: ParameterSweep[]): Promise<void> {
  // The plotting library is slow to load, and few runs need it.
  const [{ parseHTML }, { createReportFiles }] = await Promise.all([import('linkedom'), import('../../report/files')]);
  const { document } = parseHTML('<html><body></body></html>');
  for (const { name, contents } of createReportFiles(evaluation, sweeps, document))
    await saveFile(join(directory, name), contents());
}

function formatSweep({ parameter, points }: ParameterSweep): string[] {
  const { title, values, methods } = PARAMETERS[parameter];
  const rows = methods.map((method) => [
    method,
    ...points.filter((point) => point.method === method).map(({ rate }) => rate.toFixed(1)),
  ]);
  return ['', ...formatTable([[title, ...values.map(String)], ...rows])];
}
