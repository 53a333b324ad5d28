import type { Domain } from '../../data/view';
import { loadDemoOnce } from './demo';
import { startEngine } from './engine';
import { rankOnChange } from './ranking';
import { detectOnChange } from './scenes';
import { getState, setState } from './state';
import { watchGalleries } from './sync';

let startup = Promise.resolve();

export async function startApp(): Promise<void> {
  rankOnChange();
  detectOnChange();
  startup = startEngine().then(() => (getState().engine.status === 'ready' ? watchGalleries() : undefined));
  await startup;
  await loadDemoOnce();
}

export function showDomain(domain: Domain): void {
  setState({ domain });
  void startup.then(loadDemoOnce);
}

/** Resolves once the engine has started and the gallery is open. */
export function waitUntilStarted(): Promise<void> {
  return startup;
}
