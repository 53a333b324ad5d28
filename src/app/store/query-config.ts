import { useShallow } from 'zustand/react/shallow';
import type { MethodName, Settings } from '../../client';
import type { Domain } from '../../data/view';
import { getState, type ScanItem, type State, useStore } from './state';

/** What every answer depends on, beside its query. */
export interface QueryConfig {
  gallery: ScanItem[];
  method: MethodName;
  settings: Settings;
}

export function getQueryConfig(domain: Domain, state: State = getState()): QueryConfig {
  const { gallery, method } = state[domain];
  return { gallery, method, settings: state.settings };
}

/** It keeps its identity while its fields are unchanged. */
export function useQueryConfig(): QueryConfig {
  return useStore(useShallow((state) => getQueryConfig(state.domain, state)));
}
