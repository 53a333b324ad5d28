// A server that has restarted holds none of the page's scans, and may be another release. So the page loads again, and
// carries the files of its open queries across the reload.
import { deleteDB, type IDBPDatabase, openDB } from 'idb';
import type { Drop } from '../store/drops';
import { listQueryDrops, openQueries } from '../store/queries';
import { waitUntilStarted } from '../store/startup';
import { getState, reportProblems, setState } from '../store/state';
import { useConnection } from './connection';

const POLL_INTERVAL_MS = 1000;
/** Of the item in `sessionStorage` that names this tab's temporary database. */
const STORAGE_KEY = 'cloudmatch-recovery';
const STORE_NAME = 'drops';

export function startRecovery(): Promise<void> {
  if (useConnection.getState().isLost) return reloadWhenServerReturns();
  useConnection.subscribe(reloadWhenServerReturns);
  return reopenQueries();
}

async function reloadWhenServerReturns(): Promise<void> {
  do await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  while (!(await isServerUp()));
  // A failure is reported after the reload, when the drops are missing.
  await saveDrops(listQueryDrops()).catch(() => undefined);
  location.reload();
}

async function reopenQueries(): Promise<void> {
  const databaseName = sessionStorage.getItem(STORAGE_KEY);
  if (!databaseName) return;
  sessionStorage.removeItem(STORAGE_KEY);
  await waitUntilStarted();
  const { domain, tab } = getState();
  try {
    const database = await openDatabase(databaseName);
    const drops: Drop[] = await database.get(STORE_NAME, 0).finally(() => database.close());
    for (const drop of drops) await openQueries(drop);
  } catch {
    reportProblems(['The queries could not be kept while the server was stopped. Drop them again']);
  }
  setState({ domain, tab });
  await deleteDB(databaseName);
}

function isServerUp(): Promise<boolean> {
  return fetch('./', { method: 'HEAD', cache: 'no-store' }).then(
    ({ ok }) => ok,
    () => false,
  );
}

async function saveDrops(drops: Drop[]): Promise<void> {
  if (drops.length === 0) return;
  const databaseName = `${STORAGE_KEY}-${crypto.randomUUID()}`;
  sessionStorage.setItem(STORAGE_KEY, databaseName);
  await (await openDatabase(databaseName)).put(STORE_NAME, drops, 0);
}

function openDatabase(name: string): Promise<IDBPDatabase> {
  return openDB(name, 1, { upgrade: (database) => void database.createObjectStore(STORE_NAME) });
}
