// Runs the page's stores in Node, on the real engine behind a port, with a fake IndexedDB and a minimal browser.
import 'fake-indexeddb/auto';
import { setTimeout } from 'node:timers/promises';
import { deleteDB } from 'idb';
import { expect, onTestFinished, vi } from 'vitest';
import { createEngine } from '../../src/engine/engine';
import { BROWSER_HOST } from '../../src/engine/host';
import { BufferedFile } from '../../src/formats/blob-range';
import { createDatabaseStore } from '../../src/gallery/database-store';
import * as namedGalleries from '../../src/gallery/named-galleries';
import { serveEngine } from '../../src/index';
import { createWavyCloud, formatAsciiPcd } from './clouds';
import { device } from './gpu';

const STORE_MODULES = import.meta.glob(['../../src/app/store/*.ts', '../../src/app/{play,results,map}/store.ts']);

const engine = createEngine({
  ...BROWSER_HOST,
  openAdapter: async () => ({ device, name: 'test', software: true }),
  // A file that has crossed a port is a plain Blob, which Node cannot read synchronously.
  openFiles: async (inputs) =>
    BROWSER_HOST.openFiles(
      await Array.fromAsync(inputs, async ({ path, file }) => ({
        path,
        file: new BufferedFile(await file.bytes(), path),
      })),
    ),
});

/** A page writes its address after a delay, to the globals of that time. */
const ADDRESS_DELAY_MS = 120;

// It is never removed, since the PNG decoder defines its own only if there is none when it loads.
globalThis.ImageData ??= class {
  constructor(data, width, height) {
    Object.assign(this, { data, width, height });
  }
};

let openPageCount = 0;

/** Starts a page at `address`, and returns the exports of all its stores. Later calls in a test share its database. */
export async function openPage(address = '') {
  // Other test files share this database, and may have left galleries in it.
  await (openPageCount++ > 0 ? setTimeout(ADDRESS_DELAY_MS) : deleteDB('cloudmatch'));
  const channels = [];
  const downloads = [];
  const window = new EventTarget();
  const history = createHistory(`http://localhost/${address}`);
  history.window = window;
  const { port1, port2 } = new MessageChannel();
  const openNamedGallery = (id) => engine.openGallery(createDatabaseStore(id));
  serveEngine(port2, async () => ({ ...engine, ...namedGalleries, openNamedGallery }));
  const globals = {
    window,
    history,
    location: history.location,
    navigator: { storage: { persist: async () => true, persisted: async () => true } },
    document: {
      querySelector: () => null,
      createElement: () => ({
        click() {
          downloads.push(fetch(this.href).then((response) => response.blob()));
        },
      }),
    },
    BroadcastChannel: class extends NodeBroadcastChannel {
      constructor(name) {
        super(name);
        channels.push(this);
      }
    },
    OffscreenCanvas: class {
      getContext = () => null;
      convertToBlob = async () => new Blob();
    },
  };
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);

  vi.doMock('../../src/app/worker/spawn', () => ({ spawnWorker: () => port1 }));
  resetPageModules();
  const page = Object.assign(
    { history, downloads },
    ...(await Array.fromAsync(Object.values(STORE_MODULES), (load) => load())),
  );
  const waitUntil = (condition) => vi.waitUntil(() => condition(page.getState()), { timeout: 100_000, interval: 5 });
  onTestFinished(async () => {
    for (const { cancel } of page.getState().tasks) cancel();
    await page.refreshGalleries();
    for (const closable of [...channels, port1]) closable.close();
    if (--openPageCount > 0) return;
    await setTimeout(ADDRESS_DELAY_MS);
    vi.unstubAllGlobals();
    await deleteDB('cloudmatch');
  });
  for (const domain of ['objects', 'places']) page.stopDemo(domain);
  page.syncWithUrl();
  await page.startApp();
  expect(page.getState().engine.status).toBe('ready');
  await waitUntil(() => history.state?.isVisited);
  return {
    ...page,
    /** Resolves to the first truthy value of `condition(state)`. */
    waitUntil,
    listNotices: () => page.getState().notices.map(({ text }) => text),
    listLabels: (domain = 'objects') => page.getState()[domain].gallery.map(({ object, name }) => `${object}/${name}`),
    /** The settings that the open gallery stores. */
    readStoredSettings: async () => (await createDatabaseStore(page.getState().openGallery.id).listViews()).settings,
    /** Presses the button of the last notice whose action has this title. */
    runAction: (title) =>
      page
        .getState()
        .notices.findLast(({ action }) => action?.title === title)
        .action.run(),
    /** Presses Cancel as soon as a task's progress satisfies `condition`. */
    cancelWhen(condition) {
      const unsubscribe = page.useStore.subscribe(({ tasks }) => {
        const task = tasks.find(({ progress }) => condition(progress));
        if (!task) return;
        unsubscribe();
        task.cancel();
      });
    },
  };
}

const NodeBroadcastChannel = BroadcastChannel;

/** `vi.resetModules` would also reset the engine's modules, whose classes and compiled kernels all tests share. */
function resetPageModules() {
  const { evaluatedModules } = globalThis.__vitest_worker__;
  for (const [id, module] of evaluatedModules.idToModuleMap)
    if (id.includes('/src/app/')) evaluatedModules.invalidateModule(module);
}

function createHistory(href) {
  const entries = [{ href, state: null }];
  const location = new URL(href);
  let position = 0;
  const history = {
    location,
    get state() {
      return entries[position].state;
    },
    get length() {
      return entries.length;
    },
    replaceState(state, _, url) {
      location.href = `${url}`;
      entries[position] = { href: location.href, state };
    },
    pushState(state, _, url) {
      entries.length = ++position;
      history.replaceState(state, _, url);
    },
    go(delta) {
      position += delta;
      location.href = entries[position].href;
      history.window.dispatchEvent(new Event('popstate'));
    },
    back: () => history.go(-1),
  };
  return history;
}

/** A drop of files, from their contents by path. A number stands for the PCD file of the cloud with that seed. */
export function createDrop(contentsByPath) {
  return Object.entries(contentsByPath).map(([path, contents]) => {
    const data = typeof contents === 'number' ? formatAsciiPcd(createWavyCloud(contents)) : contents;
    return { path, file: new Blob([data]) };
  });
}
