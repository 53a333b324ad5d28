import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { InputError } from '../../data/errors';
import { saveFile } from '../../node/disk';
import { formatCount } from '../../report/plurals';
import { BATCH_OPTIONS, formatTable, printNotice, printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface PoseOptions {
  results?: string;
  json?: boolean;
}

export function definePosesCommand(group: Command): void {
  group
    .command('poses')
    .description("find meshes in a BOP set, and score their poses by BOP's three errors")
    .argument('<set...>', 'a directory in the BOP layout, or its archives or directories')
    .option('--results <file>', "write BOP's results file, a .csv")
    .option('--json', 'print one JSON document')
    .action(runPoseEvaluation);
}

async function runPoseEvaluation(paths: string[], options: PoseOptions): Promise<void> {
  const { results: resultsPath } = options;
  if (resultsPath && existsSync(resultsPath) && !/\.csv$/i.test(resultsPath))
    throw new InputError('exists and is no .csv file, so it is not overwritten', { path: resultsPath });
  const { targets, results, resultsFile } = await withEngine((engine) => engine.evaluatePoses(paths, BATCH_OPTIONS));
  if (results[0].recall === null) printNotice('The set has no true poses, so nothing is scored');
  const rows = results.map(({ method, mssd, mspd, vsd, recall, seconds }) => [
    method,
    ...[mssd, mspd, vsd, recall].map((percent) => percent?.toFixed(1) ?? '-'),
    seconds.toFixed(2),
  ]);
  printResult(options, { targets, results }, [
    formatCount(targets, 'target'),
    ...formatTable([['method', 'MSSD %', 'MSPD %', 'VSD %', 'recall %', 'seconds'], ...rows]),
  ]);
  if (resultsPath) await saveFile(resultsPath, resultsFile);
}
