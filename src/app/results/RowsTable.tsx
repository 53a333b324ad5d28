import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp, Check, X } from 'lucide-react';
import { basename, dirname } from 'pathe';
import { type ReactNode, useCallback, useRef } from 'react';
import { formatConfidence, formatDistance } from '../../data/quantities';
import type { Domain } from '../../data/view';
import type { Order } from './sorting';
import { type Row, sortBy } from './store';

const ROW_HEIGHT = 52;
const COLUMNS: Record<Order['column'], string> = {
  file: 'File',
  answer: 'Answer',
  confidence: 'Confidence',
  distance: 'Distance',
  runnerUp: 'Runner-up',
  right: 'Against its label',
};

interface TableProps {
  domain: Domain;
  rows: Row[];
  order: Order;
  labelled: boolean;
}

/** Only the visible rows are rendered, and a few beyond so that the keyboard can reach them. */
export function RowsTable({ domain, rows, order, labelled }: TableProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const columns = (Object.keys(COLUMNS) as Order['column'][]).filter((column) => labelled || column !== 'right');
  const [Arrow, direction] = order.descending ? [ArrowDown, 'descending' as const] : [ArrowUp, 'ascending' as const];
  return (
    <div ref={scroller} className="card answers">
      <table aria-label="Answers" aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <th key={column} className={column} aria-sort={column === order.column ? direction : undefined}>
                <button type="button" className="quiet" onClick={() => sortBy(domain, column)}>
                  {COLUMNS[column]} {column === order.column && <Arrow size={13} />}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => (
            <tr
              key={rows[index].index}
              aria-rowindex={index + 2}
              style={{ top: start, height: ROW_HEIGHT }}
              onClick={rows[index].open}
            >
              <Cells row={rows[index]} labelled={labelled} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Cells({ row, labelled }: { row: Row; labelled: boolean }): ReactNode {
  const { file, thumbnail, answer, confidence, distance, runnerUp, label, right, report } = row;
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(thumbnail);
      image.src = url;
      return () =>
        void image
          .decode()
          .finally(() => URL.revokeObjectURL(url))
          .catch(() => undefined);
    },
    [thumbnail],
  );
  return (
    <>
      <th scope="row" className="file">
        <button type="button" className="row quiet" title={`Open ${file} under Recognise`}>
          <img ref={show} className="thumbnail" alt="" draggable={false} />
          <span className="names">
            <span>{basename(file)}</span>
            {file.includes('/') && <small>{dirname(file)}</small>}
          </span>
        </button>
      </th>
      <td className="answer" title={answer ?? ('reasons' in report ? report.reasons.join('. ') : undefined)}>
        {answer === null ? <span className="unknown">Unknown</span> : <strong>{answer}</strong>}
      </td>
      <td className="confidence">{confidence !== null && formatConfidence(confidence)}</td>
      <td className="distance">{distance !== null && formatDistance(distance)}</td>
      <td className="runnerUp" title={runnerUp ?? undefined}>
        {runnerUp}
      </td>
      {labelled && (
        <td className="right" title={label ?? undefined}>
          {right === true && (
            <>
              <Check size={14} /> Right
            </>
          )}
          {right === false && (
            <span className="wrong">
              <X size={14} /> Wrong: {label}
            </span>
          )}
        </td>
      )}
    </>
  );
}
