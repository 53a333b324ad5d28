import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useDeferredValue, useRef } from 'react';

interface VirtualListProps<Row> {
  label: string;
  className: string;
  rows: Row[];
  rowHeight: number;
  getKey: (row: Row) => string | number;
  children: (row: Row) => ReactNode;
}

/** Only the visible rows are rendered, and a few beyond so that the keyboard can reach them. */
export function VirtualList<Row>(props: VirtualListProps<Row>): ReactNode {
  const { label, className, rows, rowHeight, getKey, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // Measuring forces a layout, so it and the rows get tasks of their own.
  const enabled = useDeferredValue(true, false);
  const virtualizer = useVirtualizer({
    enabled,
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  return (
    <div ref={scroller} className={`virtual ${className}`}>
      <ul aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <li
            key={getKey(rows[index])}
            aria-posinset={index + 1}
            aria-setsize={rows.length}
            style={{ top: start, height: rowHeight }}
          >
            {children(rows[index])}
          </li>
        ))}
      </ul>
    </div>
  );
}
