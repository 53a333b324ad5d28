import { compareNames } from '../../data/lists';
import type { ResultRow } from '../../report/results';

export interface Order {
  column: Exclude<keyof ResultRow, 'report' | 'label'>;
  descending: boolean;
}

/** Rows without a value count as the lowest, so Unknown comes before any answer. Ties keep their order. */
export function sortRows<Row extends ResultRow>(rows: Row[], { column, descending }: Order): Row[] {
  const compare = ({ [column]: a }: ResultRow, { [column]: b }: ResultRow): number => {
    if (a === null || b === null) return Number(b === null) - Number(a === null);
    return typeof a === 'string' ? compareNames(a, b as string) : Number(a) - Number(b);
  };
  return rows.toSorted((a, b) => (descending ? compare(b, a) : compare(a, b)));
}
