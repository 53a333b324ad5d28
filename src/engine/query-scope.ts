import type { StoredView } from '../data/gallery';
import type { Job } from '../data/job';
import type { Domain } from '../data/view';
import type { Gpu } from '../gpu/gpu';
import type { Settings } from '../methods/settings';
import type { MethodName } from '../methods/table';
import type { BatchOptions, QueryOptions } from './api';
import type { Recognizer } from './recognizer';
import type { ScanRecord } from './scan-registry';

/** What one query works with. */
export interface QueryScope {
  gpu: Gpu;
  views: StoredView[];
  recognizer: Recognizer;
  /** The call's options, with the method and the settings resolved. */
  options: Job & { method: MethodName; settings: Settings };
  /** Throws for a bad scan, unless it is given `onProblem`. */
  normalize(scans: ScanRecord[], options?: BatchOptions & { scene?: boolean }): Promise<ScanRecord[]>;
}

/** Without `fixedDomain` or a method, it takes the objects if there are any, and else the places. */
export type Query = <T>(
  fixedDomain: Domain | undefined,
  given: (QueryOptions<string> & BatchOptions & { allowEmpty?: boolean }) | undefined,
  work: (scope: QueryScope) => Promise<T>,
) => Promise<T>;
