import relayScript from './relay.ts?worker&url';
import engineScript from './worker.ts?worker&url';

const SCRIPTS = { engine: engineScript, relay: relayScript };

/**
 * A worker that is loaded from a file obeys only that file's HTTP headers, which a static host does not set. One that
 * starts from a blob inherits the page's Content-Security-Policy.
 */
export function spawnWorker(name: keyof typeof SCRIPTS): Worker {
  const source = `import ${JSON.stringify(new URL(SCRIPTS[name], location.href))};`;
  return new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), { type: 'module' });
}
