import { create } from 'zustand';
import { useStore } from './state';

/** The name that is being typed for the ranked scan. It has its own store, so that typing renders only its field. */
export const useDraftName = create(() => '');

useStore.subscribe((state, previous) => {
  if (state[state.domain].query?.id !== previous[previous.domain].query?.id) useDraftName.setState('');
});
