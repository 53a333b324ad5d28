import type { Timing } from '../timing';

type Column = [title: string, formatCell: (timing: Timing) => string];

const COLUMNS: Column[] = [
  ['Job', ({ job }) => job],
  ['Through', ({ through }) => through],
  ['Cold', ({ first }) => formatDuration(first)],
  ['Warm', ({ warm }) => formatDuration(warm)],
  ['Peak MB', ({ peakBytes }) => formatMegabytes(peakBytes)],
  ['Buffers MB', ({ bufferBytes }) => formatMegabytes(bufferBytes)],
  ['Peer', ({ peer = '' }) => peer],
  ['Its time', ({ peerSeconds }) => (peerSeconds === null ? 'absent' : formatDuration(peerSeconds))],
  ['Speed-up', formatSpeedup],
  ['Required', formatRequirement],
  ['Note', ({ note = '' }) => note],
];

/** In Markdown, without the columns that are empty. */
export function formatTimings(timings: Timing[]): string {
  const columns = COLUMNS.filter(([, formatCell]) => timings.some(formatCell)).map(([title, formatCell]) => {
    const cells = timings.map(formatCell);
    const width = Math.max(title.length, ...cells.map((cell) => cell.length));
    return [title, '-'.repeat(width), ...cells].map((cell) => cell.padEnd(width));
  });
  return (columns[0] ?? []).map((_, row) => `| ${columns.map((cells) => cells[row]).join(' | ')} |`).join('\n');
}

function getSeconds({ warm, first = Number.NaN }: Timing): number {
  return warm ?? first;
}

function formatSpeedup(timing: Timing): string {
  if (!timing.peerSeconds || !getSeconds(timing)) return '';
  const speedup = timing.peerSeconds / getSeconds(timing);
  return `${timing.peerDidPart ? 'over ' : ''}${speedup.toFixed(speedup < 10 ? 1 : 0)}×`;
}

function formatRequirement(timing: Timing): string {
  const { required, peerSeconds, peerDidPart } = timing;
  if (!required) return '';
  if ('seconds' in required)
    return `${formatDuration(required.seconds)}: ${getSeconds(timing) <= required.seconds ? 'met' : 'missed'}`;
  if (!peerSeconds || !getSeconds(timing)) return `${required.speedup}×`;
  const met = peerSeconds / getSeconds(timing) >= required.speedup;
  return `${required.speedup}×: ${met ? 'met' : peerDidPart ? 'see --full' : 'missed'}`;
}

function formatDuration(seconds: number | undefined): string {
  if (seconds === undefined) return '';
  return seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${Number(seconds.toPrecision(3))} s`;
}

function formatMegabytes(bytes: number | undefined): string {
  return bytes ? `${Math.ceil(bytes / 1e6)}` : '';
}
