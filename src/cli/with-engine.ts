import type { Engine } from '../engine/api';
import { createEngine } from '../engine/engine';
import { NODE_HOST } from '../node/host';
import { printDiagnostic } from './terminal';

/** The engine opens its device only when a call needs it, so bad input is refused without one. */
export async function withEngine<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
  const engine = createEngine(NODE_HOST, { onDiagnostic: printDiagnostic });
  return work(engine).finally(engine.close);
}
