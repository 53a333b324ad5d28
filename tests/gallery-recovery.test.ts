import { readFileSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { InputError } from '../src/data/errors';
import { addFingerprints } from '../src/data/gallery';
import { range } from '../src/data/lists';
import { addViews, changeSettings, relabelViews, removeViews } from '../src/gallery/edits';
import { createMemoryStore } from '../src/gallery/memory-store';
import { loadSnapshot } from '../src/gallery/snapshot';
import { importGallery } from '../src/gallery/transfer';
import { createTestView } from './support/clouds';
import { addDescription, createBufferReader, createPath, openFileStore, readViews, VIEWS } from './support/galleries';

const HEADER_BYTES = 32;

const createViews = (...seeds) =>
  addFingerprints(
    seeds.map((seed) => createTestView(createCloud([seed, 0, 1, seed, 1, 1]), `object ${seed}`, 'scan', 'things')),
  );
const readFixture = (version) => readFileSync(`tests/fixtures/version-${version}.gallery`);
const flipBit = (bytes, bit) => Buffer.from(bytes).fill(bytes[bit >> 3] ^ (1 << (bit & 7)), bit >> 3, (bit >> 3) + 1);

/** A file with every kind of record. It ends with a label, whose loss no view count would reveal. */
async function writeEditedFile() {
  const path = createPath();
  const store = openFileStore(path);
  await addViews(store, await createViews(1, 2, 3));
  await removeViews(store, [2]);
  await addViews(store, VIEWS, { seed: 3 });
  await relabelViews(store, [3], { object: 'cup' });
  const snapshot = await loadSnapshot(store, 'objects');
  addDescription(snapshot.views[0], 'later', VIEWS[0].descriptions['some recipe']);
  snapshot.learned.words = Float32Array.of(5);
  await snapshot.saveComputed();
  await addViews(store, await createViews(4));
  await relabelViews(store, [4, 6], { category: 'kitchen' });
  return readFileSync(path);
}

/** `bytes` followed by the records of an enrolment that was killed before it committed. */
async function appendUncommittedView(bytes) {
  const path = createPath();
  writeFileSync(path, bytes);
  await addViews(openFileStore(path), await createViews(9));
  return Buffer.concat([bytes, readFileSync(path).subarray(bytes.length)]);
}

/** The byte ranges of the views and of the labels, found independently of the product's reader. */
function findRanges(bytes) {
  const ranges = { views: [], labels: [] };
  const findEnd = (start) => start + 8 + bytes.readUInt32LE(start);
  for (let start = HEADER_BYTES; start < bytes.readUInt32LE(16); start = findEnd(start)) {
    const head = bytes.toString('latin1', start + 9, start + 22);
    if (head.startsWith('fchangecadd')) ranges.views.push([start, findEnd(findEnd(start))]);
    if (head.startsWith('fdomain')) ranges.views.push([start, findEnd(start)]);
    if (head.startsWith('fchangeelabel')) ranges.labels.push([start, findEnd(start)]);
  }
  return ranges;
}

async function recoverViews(bytes) {
  const store = createMemoryStore();
  const { problems } = await importGallery(store, createBufferReader(bytes));
  return { problems, views: await readViews(store) };
}

const listSources = (views) => views.map(({ source }) => source);

describe.each([
  ['version 1', () => readFixture(1)],
  ['release 0.2.0', () => readFixture('2-edited')],
  ['release 0.2.0 and a killed writer', () => appendUncommittedView(readFixture('2-edited'))],
  ['this release', writeEditedFile],
  ['this release and a killed writer', async () => appendUncommittedView(await writeEditedFile())],
])('a file written by %s', (_, createFile) => {
  /** Each damage is `{bytes, start, end}`: the damaged file, and the range of the original that is affected. */
  async function prepareFile() {
    const original = await createFile();
    const { views, problems } = await recoverViews(original);
    const ranges = findRanges(original);
    expect([ranges.views.length, problems]).toEqual([views.length, []]);
    const flip = (bit) => ({ bytes: flipBit(original, bit), start: bit >> 3, end: (bit >> 3) + 1 });
    const cut = (length) => ({ bytes: original.subarray(0, length), start: length, end: original.length });
    const anyDamage = fc.oneof(
      fc.nat(8 * HEADER_BYTES - 1).map(flip),
      fc.integer({ min: 0, max: 8 * original.length - 1 }).map(flip),
      fc.integer({ min: HEADER_BYTES, max: original.length - 1 }).map(cut),
    );
    const isIntact = ([start, end], damage) => end <= damage.start || start >= damage.end;
    const listIntactViews = (damage) => views.filter((_, index) => isIntact(ranges.views[index], damage));
    return { original, views, ranges, flip, anyDamage: fc.noBias(anyDamage), isIntact, listIntactViews };
  }

  it('yields exactly its intact views after one flipped bit or a cut', async () => {
    const { original, views, ranges, flip, anyDamage, isIntact, listIntactViews } = await prepareFile();
    const checkRecovery = async (damage) => {
      const recovered = await recoverViews(damage.bytes);
      const expected = listIntactViews(damage);
      expect(listSources(recovered.views)).toEqual(listSources(expected));
      const areLabelsIntact = ranges.labels.every((range) => isIntact(range, damage));
      const listNames = (views) => views.map(({ object, name }) => [object, name]);
      if (areLabelsIntact) expect(listNames(recovered.views)).toEqual(listNames(expected));
      if (expected.length < views.length || !areLabelsIntact) expect(recovered.problems).not.toEqual([]);
    };
    const lengthOffsets = [...ranges.views, ...ranges.labels].map(([start]) => start);
    const bits = [
      ...range(8 * HEADER_BYTES),
      ...lengthOffsets.flatMap((start) => range(32).map((bit) => 8 * start + bit)),
    ];
    const examples = (process.env.FUZZ_RUNS ? range(8 * original.length) : bits).map((bit) => [flip(bit)]);
    await fc.assert(fc.asyncProperty(anyDamage, checkRecovery), { seed: 13, numRuns: examples.length + 600, examples });
  });

  it('loses no intact view to a later edit, and is unchanged by one that fails', async () => {
    const { anyDamage, listIntactViews } = await prepareFile();
    const [path, [extra]] = [createPath(), await createViews(7)];
    const edits = {
      add: (store) => addViews(store, [extra]),
      relabel: (store) => relabelViews(store, [1], { object: 'renamed' }),
      settings: (store) => changeSettings(store, { seed: 4 }),
      cache: (store) => store.writeCache({ views: [], learned: { words: Float32Array.of(6) } }),
      remove: (store) => removeViews(store, (views) => views.slice(0, 1)),
    };
    const checkEdit = async (damage, name) => {
      writeFileSync(path, damage.bytes);
      const error = await edits[name](openFileStore(path)).then(
        () => undefined,
        (error) => error,
      );
      if (error) return void expect([error, readFileSync(path)]).toEqual([expect.any(InputError), damage.bytes]);
      const expected = listSources(listIntactViews(damage));
      if (name === 'add') expected.push(extra.source);
      if (name === 'remove') {
        expect((await recoverViews(damage.bytes)).problems).toEqual([]);
        expected.shift();
      }
      expect(listSources((await recoverViews(readFileSync(path))).views)).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(anyDamage, fc.constantFrom(...Object.keys(edits)), checkEdit), {
      seed: 13,
      numRuns: 300,
    });
  });
});

describe('recovery', () => {
  const original = readFixture('2-edited');
  const { views: ranges } = findRanges(original);
  const listDetails = async (bytes) => (await recoverViews(bytes)).problems.map(({ detail }) => detail);

  it('names the views that it could not recover', async () => {
    expect(await listDetails(flipBit(original, 8 * ranges[2][1] - 1))).toEqual([
      'is damaged at view 3 of 6 (side, of objects/bottle-parts/cap)',
    ]);
    expect(await listDetails(original.subarray(0, ranges[3][0]))).toEqual([
      `is truncated: it has ${ranges[3][0]} of ${original.length} bytes`,
      `is damaged at views 4 to 6 of 6, from byte ${ranges[3][0]}`,
    ]);
  });

  it.each([
    ['the header and the first view', 0, ranges[0][0] + 20, ['cap', 'cap', 'cup', 'mug', 'lobby']],
    ['two views', ranges[0][0], ranges[1][1], ['cap', 'mug', 'mug', 'hall']],
  ])('gives no view another’s label after zeros over %s', async (_, start, end, expected) => {
    const { views } = await recoverViews(Buffer.from(original).fill(0, start, end));
    expect(views.map(({ object }) => object)).toEqual(expected);
  });

  it.each([
    ['needs a newer Cloudmatch', Buffer.from(original).fill(9, 12, 13)],
    ['is not a Cloudmatch gallery', Buffer.alloc(5000, 'my thesis')],
  ])('takes nothing from a file that %s', (cause, bytes) => expect(recoverViews(bytes)).rejects.toThrow(cause));
});
