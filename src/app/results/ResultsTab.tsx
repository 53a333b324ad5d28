import { VARIANTS } from '../../client';
import './results.css';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { shallow } from 'zustand/shallow';
import { EmptyGalleryMessage } from '../shell/EmptyGalleryMessage';
import { downloadFile } from '../shell/files';
import { OpenButtons } from '../shell/OpenButtons';
import { SimulatedGalleryBadge } from '../shell/Thumbnail';
import { DOMAIN_TEXTS } from '../shell/text';
import { useQueryConfig } from '../store/query-config';
import { useDomainState, useStore } from '../store/state';
import { RowsTable } from './RowsTable';
import {
  answerFiles,
  answerOpenQueries,
  closeTable,
  exportTable,
  fillTable,
  recomputeTable,
  type Table,
  useTables,
} from './store';

export default function ResultsTab(): ReactNode {
  const domain = useStore((state) => state.domain);
  const table = useTables((tables) => tables[domain]);
  const hasGallery = useDomainState((domainState) => domainState.gallery.length > 0);
  return (
    <main className="tool">
      {table ? (
        <Results table={table} />
      ) : hasGallery ? (
        <EmptyState />
      ) : (
        <EmptyGalleryMessage purpose="answer many queries" />
      )}
    </main>
  );
}

function EmptyState(): ReactNode {
  const { layout } = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const open = useDomainState((domainState) => domainState.queries.length);
  return (
    <div className="empty prompt">
      <h2>Drop a folder of queries to answer them all</h2>
      <p>
        You get a table to sort and export. Labels from a CSV table, or from <code>{layout}</code>, mark each answer
        right or wrong.
      </p>
      <div className="start-buttons">
        <OpenButtons purpose="to answer" onOpen={answerFiles} />
        {open > 1 && (
          <button type="button" onClick={answerOpenQueries}>
            Answer the {open.toLocaleString('en')} open queries
          </button>
        )}
      </div>
    </div>
  );
}

function Results({ table }: { table: Table }): ReactNode {
  const { origin, config, rows, failures, total, controller, order } = table;
  const outdated = !shallow(config, useQueryConfig());
  const [unknown, labelled, right] = [
    rows.filter((row) => row.answer === null),
    rows.filter((row) => row.right !== null),
    rows.filter((row) => row.right),
  ].map(({ length }) => length.toLocaleString('en'));
  const done = `${rows.length.toLocaleString('en')}${rows.length < total ? ` of ${total.toLocaleString('en')}` : ''}`;
  const finishedCount = rows.length + failures.length;
  return (
    <>
      <header className="bar-row">
        <h2>
          {done} answered{' '}
          <small>
            by {VARIANTS[config.method].title} · {unknown} unknown{' '}
            {labelled !== '0' && `· ${right} of ${labelled} right`}
            {failures.length > 0 && ` · ${failures.length.toLocaleString('en')} failed`}
          </small>{' '}
          <SimulatedGalleryBadge gallery={config.gallery} />
        </h2>
        {controller && <progress aria-label="Answered" max={total} value={finishedCount || undefined} />}
        {controller && (
          <button type="button" onClick={() => controller.abort()}>
            Stop
          </button>
        )}
        {!outdated && !controller && finishedCount < total && (
          <button type="button" onClick={() => fillTable(table)}>
            Continue
          </button>
        )}
        {outdated && !controller && (
          <button
            type="button"
            title="The gallery, method or settings have changed"
            onClick={() => recomputeTable(table)}
          >
            Answer again
          </button>
        )}
        {(['csv', 'json'] as const).map((format) => (
          <button
            key={format}
            type="button"
            aria-label={`Export ${format.toUpperCase()}`}
            disabled={finishedCount === 0}
            onClick={() => downloadParts(`results.${format}`, exportTable(table, format))}
          >
            <Download size={15} /> {format.toUpperCase()}
          </button>
        ))}
        <button type="button" onClick={() => closeTable(origin.domain)}>
          Other queries
        </button>
      </header>
      <RowsTable domain={origin.domain} rows={rows} order={order} labelled={labelled !== '0'} />
    </>
  );
}

/** Lets the page draw between the parts. */
async function downloadParts(name: string, parts: Iterable<string>): Promise<void> {
  const blobs: Blob[] = [];
  for (const part of parts) {
    blobs.push(new Blob([part]));
    await new Promise((resolve) => setTimeout(resolve));
  }
  downloadFile(name, new Blob(blobs));
}
