import { Presets, SingleBar } from 'cli-progress';
import { type Diagnostic, formatDiagnostic, type Problem } from '../data/errors';
import type { Progress } from '../data/job';

export const EXIT_BAD_INPUT = 2;

let activeBar: { stage: string; bar: SingleBar } | undefined;

/** Draws on standard error, and only if that is a terminal. */
export function onProgress({ stage, done, total }: Progress): void {
  if (activeBar?.stage !== stage) {
    clearProgress();
    const format = `${stage} {bar} {value}/{total}`;
    activeBar = {
      stage,
      bar: new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic),
    };
    activeBar.bar.start(total, done);
  }
  activeBar.bar.setTotal(total);
  activeBar.bar.update(done);
}

function clearProgress(): void {
  activeBar?.bar.stop();
  activeBar = undefined;
}

export function printNotice(line: string): void {
  clearProgress();
  console.error(removeControlCharacters(line));
}

/** Prints an error or a notice, with its option spelled as a flag. */
export function printDiagnostic(diagnostic: Diagnostic): void {
  printNotice(
    formatDiagnostic(diagnostic, ({ option = '', candidates }) => {
      const name = toKebabCase(option);
      return typeof candidates?.[0]?.value === 'boolean' ? `--${name} or --no-${name}` : `--${name}`;
    }),
  );
}

export function toKebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The command continues with its other files, but ends with the status for bad input. */
export function reportProblems(problems: Problem[]): void {
  for (const problem of problems) {
    printDiagnostic(problem);
    process.exitCode = EXIT_BAD_INPUT;
  }
}

/** The options with which a batch shows its progress, and continues past a bad file. */
export const BATCH_OPTIONS = { onProgress, onProblem: (problem: Problem) => reportProblems([problem]) };

/** Prints a command's result: the document with `--json`, else the lines. */
export function printResult({ json }: { json?: boolean }, document: object, lines: string[]): void {
  clearProgress();
  console.log(json ? JSON.stringify(document, null, 2) : lines.map(removeControlCharacters).join('\n'));
}

/** Lines up columns: numbers to the right, text to the left. */
export function formatTable(rows: string[][]): string[] {
  const columns = rows[0].map((_, c) => ({
    width: Math.max(...rows.map((row) => row[c].length)),
    numeric: rows.slice(1).every((row) => /^-?\d+(\.|$)/.test(row[c])),
  }));
  const pad = (cell: string, c: number): string => cell[columns[c].numeric ? 'padStart' : 'padEnd'](columns[c].width);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Names come from users' files, and must not inject terminal control sequences. */
function removeControlCharacters(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}
