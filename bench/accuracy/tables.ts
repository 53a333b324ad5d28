import { readFileSync } from 'node:fs';
import { formatTable } from '../../src/cli/terminal';
import { sum } from '../../src/data/lists';
import { DATA } from '../data';

export function readBaselines<T>(domain: string): T {
  return JSON.parse(readFileSync(`${DATA}/baselines-${domain}.json`, 'utf8'));
}

export function printTable(rows: (string | number | undefined)[][]): void {
  const text = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' && !Number.isNaN(cell) ? cell.toFixed(1) : cell || '') as string),
  );
  console.log(`${formatTable(text).join('\n')}\n`);
}

/** Fails the run if we lie more points below a baseline than is allowed. */
export function checkShortfalls(shortfalls: number[], allowed: { mean: number; worst: number }): void {
  const [mean, worst] = [sum(shortfalls) / shortfalls.length, Math.max(...shortfalls)];
  console.log(`Points below the baseline: ${mean.toFixed(1)} on average, ${worst.toFixed(1)} at worst\n`);
  if (mean > allowed.mean || worst > allowed.worst) process.exitCode = 1;
}

export function percent(outcomes: boolean[]): number {
  return (100 * outcomes.filter(Boolean).length) / outcomes.length;
}

/** Fails the run if a figure falls short. */
export function requireAtLeast(required: number, figure: number): void {
  if (figure >= required) return;
  console.log(`${figure.toFixed(1)} is below the required ${required}\n`);
  process.exitCode = 1;
}

/** A figure in percent, and the bound that it must keep. */
export type Requirement = [title: string, figure: number, relation: '≥' | '≤', bound: number];

/** Prints each figure beside its bound, and fails the run if one is missed or is not a number. */
export function checkRequirements(requirements: Requirement[]): void {
  const rows = requirements.map(([title, figure, relation, bound]) => {
    const isMet = relation === '≥' ? figure >= bound : figure <= bound;
    if (!isMet) process.exitCode = 1;
    return [title, figure, `${relation} ${bound}`, isMet ? '' : 'MISSED'];
  });
  printTable([['', '%', 'required', ''], ...rows]);
}
