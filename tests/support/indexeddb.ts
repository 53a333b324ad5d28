import { readFileSync } from 'node:fs';
import { decode } from 'cbor-x';

/**
 * A dump of the database of release 0.2.0 in Chromium. Its page had imported version-2-edited.gallery, version-2.gallery
 * and version-1.gallery into three galleries, removed a view of the second, and deleted the third.
 */
export const readVersion1Dump = () =>
  structuredClone(decode(new Uint8Array(readFileSync('tests/fixtures/indexeddb-1.cbor'))));

/** Uses no import, so that a page can evaluate it. */
export function restoreDump({ name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, keys, values } of stores) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath);
      for (const [index, value] of values.entries()) store.add(value, keyPath ? undefined : keys[index]);
    }
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result.close());
    request.onerror = () => reject(request.error);
  });
}
