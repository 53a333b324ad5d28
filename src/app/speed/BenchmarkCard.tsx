import { ClipboardCopy, Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BenchmarkRow } from '../../client';
import { formatMilliseconds } from '../shell/text';
import { showNotice } from '../store/notices';
import { reportProblems, useStore } from '../store/state';
import { sumMilliseconds } from './stages';
import { runBenchmark, useSpeed } from './store';

const HEADINGS = ['Job', 'First', 'Warm', 'In kernels'];

export function BenchmarkCard(): ReactNode {
  const engine = useStore((state) => state.engine);
  const rows = useSpeed((speed) => speed.benchmark)?.map(formatCells);
  const running = useSpeed((speed) => speed.benchmarking);
  if (engine.status !== 'ready') return null;
  const { name, software } = engine;
  return (
    <section className="card" aria-label="Benchmark">
      <header className="bar-row">
        <h2>How fast is this machine?</h2>
        {rows && (
          <button type="button" onClick={() => copyTable(name, rows)}>
            <ClipboardCopy size={15} /> Copy
          </button>
        )}
        <button type="button" aria-disabled={running} onClick={() => running || runBenchmark()}>
          Run the benchmark
        </button>
      </header>
      <div className="row">
        <Cpu className="thumbnail" strokeWidth={1.5} />
        <span className="names">
          <strong>{name}</strong>
          <small>{software ? 'No GPU: the shaders run on the processor' : 'The adapter that the browser offers'}</small>
        </span>
      </div>
      {rows && (
        <table className="timings">
          <thead>
            <tr>
              {HEADINGS.map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([title, first, warm, inKernels]) => (
              <tr key={title}>
                <th scope="row">{title}</th>
                <td>{first}</td>
                <td>{warm}</td>
                <td>{inKernels}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <p className="note">
        {rows
          ? 'The first run also compiles shaders and prepares its gallery. Warm is the median of later runs.'
          : `It times describing, recognising, detecting and locating on simulated data${software ? ', at small sizes. Without a GPU that can take a few minutes' : ''}.`}
      </p>
    </section>
  );
}

function formatCells({ title, first, warm, kernels }: BenchmarkRow): string[] {
  const inKernels = kernels ? formatMilliseconds(sumMilliseconds(kernels)) : '–';
  return [title, formatMilliseconds(1000 * first), formatMilliseconds(1000 * warm), inKernels];
}

/** As a Markdown table. */
function copyTable(adapter: string, rows: string[][]): void {
  const lines = [HEADINGS, HEADINGS.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`);
  navigator.clipboard.writeText(`Cloudmatch on ${adapter}\n\n${lines.join('')}`).then(
    () => showNotice({ text: 'Copied the benchmark.' }),
    (error) => reportProblems([`The benchmark could not be copied: ${error.message}`]),
  );
}
