import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { addViews } from '../src/gallery/edits';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createDirectory } from './support/directories';
import { createGalleryFile, createPath, openFileStore, readObjectNames, readViews, VIEWS } from './support/galleries';

/** Runs the built command on a gallery, with `launcher` instead of `node`. */
async function runCommand(gallery, args, launcher = [process.execPath]) {
  const child = spawn(launcher[0], [
    ...launcher.slice(1),
    resolve('dist/cli.js'),
    ...args,
    '--gallery',
    gallery,
    '--json',
  ]);
  const [output, errors, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, signal, errors, json: output && JSON.parse(output) };
}

async function getFileHandlePrototype() {
  const handle = await open('package.json');
  await handle.close();
  onTestFinished(() => vi.restoreAllMocks());
  return Object.getPrototypeOf(handle);
}

it('lists, renames and removes, and refuses an ambiguous label', async () => {
  const path = await createGalleryFile(['mug', '1', 'front'], ['mug', '1', 'back'], ['cap', '1', 'top']);
  expect(await runCommand(path, ['gallery', 'remove', '1'])).toMatchObject({
    status: 2,
    errors: expect.stringContaining('objects/mug/1, objects/cap/1'),
  });
  expect((await runCommand(path, ['gallery', 'rename', 'mug/1', 'red', '--view', 'back'])).json).toEqual({
    relabelled: 1,
  });
  expect((await runCommand(path, ['gallery', 'remove', 'cap/1'])).json).toEqual({ removed: 1 });
  expect((await runCommand(path, ['gallery', 'list'])).json).toMatchObject({
    views: 2,
    labels: [
      { name: '1', category: 'mug', views: ['front'] },
      { name: 'red', category: 'mug', views: ['back'] },
    ],
  });
});

it('keeps the settings of an enrolment until they are overridden, and enrols a cloud once', async () => {
  const [path, cloud] = [createPath(), `${createPath()}.pcd`];
  writeFileSync(cloud, formatAsciiPcd(createWavyCloud(1)));
  expect((await runCommand(path, ['enroll', cloud, '--descriptor-radius', '0.03'])).json).toEqual({
    views: 1,
    added: 1,
  });
  expect(await runCommand(path, ['enroll', cloud])).toMatchObject({ status: 0, json: { views: 1, added: 0 } });
  expect((await runCommand(path, ['gallery', 'settings', '--seed', '4'])).json.settings).toEqual({
    descriptorRadius: 0.03,
    seed: 4,
  });

  const measureGrowth = async (...options) => {
    const before = readFileSync(path).length;
    expect((await runCommand(path, ['recognize', cloud, '--method', 'shotcolor:d1', ...options])).status).toBe(0);
    return readFileSync(path).length - before;
  };
  expect(await measureGrowth('--descriptor-radius', '0.05')).toBe(0);
  expect(await measureGrowth()).toBeGreaterThan(0);
  expect(await measureGrowth()).toBe(0);
});

it('keeps apart an object in the category of its own name, and views enrolled from one rewritten file', async () => {
  const [path, cloud] = [createPath(), join(createDirectory(), 'scan.pcd')];
  for (const [index, category] of ['cap', 'cap', 'bottle-parts', undefined].entries()) {
    writeFileSync(cloud, formatAsciiPcd(createWavyCloud(index + 1)));
    await runCommand(path, ['enroll', cloud, '--object', 'cap', ...(category ? ['--category', category] : [])]);
  }
  expect((await runCommand(path, ['gallery', 'remove', 'bottle-parts/cap'])).json).toEqual({ removed: 1 });
  expect((await runCommand(path, ['gallery', 'remove', 'cap', '--view', 'scan'])).json).toEqual({ removed: 1 });
  expect((await runCommand(path, ['gallery', 'list'])).json.labels).toMatchObject([
    { category: 'cap', name: 'cap', views: ['scan (2)', 'scan (3)'] },
  ]);
});

it('merges the intact views of a damaged file, names the others, and leaves it unchanged', async () => {
  const [path, damagedPath] = [createPath(), await createGalleryFile(['a', 'can'], ['a', 'cap'], ['a', 'mug'])];
  const bytes = readFileSync(damagedPath);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(damagedPath, bytes);
  const errors = expect.stringContaining(`${damagedPath}: is damaged at view 2 of 3 (cap, of objects/a/cap)`);
  expect(await runCommand(damagedPath, ['gallery', 'remove', 'mug'])).toMatchObject({ status: 2, errors });
  expect(await runCommand(path, ['gallery', 'merge', damagedPath])).toMatchObject({
    status: 2,
    errors,
    json: { views: 2, added: 2 },
  });
  expect([await readObjectNames(path), readFileSync(damagedPath).equals(bytes)]).toEqual([['can', 'mug'], true]);
});

describe('a gallery stays consistent', () => {
  it('when any write finds the disk full', async () => {
    const prototype = await getFileHandlePrototype();
    const { write } = prototype;
    const path = await createGalleryFile(['mug', 'mug']);
    const before = readFileSync(path);
    for (const allowedWriteCount of [0, 1, 2]) {
      let writeCount = 0;
      vi.spyOn(prototype, 'write').mockImplementation(function (...args) {
        if (writeCount++ < allowedWriteCount) return write.apply(this, args);
        throw Object.assign(new Error('ENOSPC'), { errno: -28 });
      });
      await expect(addViews(openFileStore(path), VIEWS)).rejects.toThrow(`${path}: no space left on device`);
      expect(readFileSync(path)).toEqual(before);
    }
  });

  it('when the file size limit is reached', async () => {
    const [path, other] = [createPath(), await createGalleryFile(['cap', 'cap'])];
    await addViews(openFileStore(path), VIEWS);
    const limitedLauncher = ['sh', '-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath];
    expect(await runCommand(path, ['gallery', 'merge', other], limitedLauncher)).toMatchObject({
      status: 2,
      errors: `${path}: file too large\n`,
      json: { views: 2, added: 0 },
    });
    expect(await readViews(path)).toEqual(VIEWS);
  });

  it('when a command is killed during a write, and the next one takes over its lock', async () => {
    const [path, other] = [
      await createGalleryFile(['mug', 'mug']),
      await createGalleryFile(['cap', 'cap'], ['can', 'can']),
    ];
    const { length } = readFileSync(path);
    const killScript = `
      const prototype = Object.getPrototypeOf(await (await import('node:fs/promises')).open(process.execPath));
      const { write } = prototype;
      prototype.write = async function (bytes, start, length, offset) {
        await write.call(this, bytes, start, length >> 1, offset);
        process.kill(process.pid, 'SIGKILL');
      };`;
    const killedLauncher = [process.execPath, '--import', `data:text/javascript,${encodeURIComponent(killScript)}`];
    expect((await runCommand(path, ['gallery', 'merge', other], killedLauncher)).signal).toBe('SIGKILL');
    expect(readFileSync(path).length).toBeGreaterThan(length);
    expect(await readObjectNames(path)).toEqual(['mug']);
    utimesSync(`${path}.lock`, 0, 0);
    await addViews(openFileStore(path), [VIEWS[1]]);
    expect(await readObjectNames(path)).toEqual(['mug', 'hall']);
  });

  it('when a writer is suspended until another has taken its lock', async () => {
    const prototype = await getFileHandlePrototype();
    const path = await createGalleryFile(['mug', 'mug']);
    const other = await createGalleryFile(['cap', 'cap']);
    vi.spyOn(prototype, 'sync').mockImplementationOnce(async () => {
      utimesSync(`${path}.lock`, 0, 0);
      await runCommand(path, ['gallery', 'merge', other]);
    });
    await addViews(openFileStore(path), VIEWS);
    expect(await readObjectNames(path)).toEqual(['mug', 'cap', 'tasse à café', 'hall']);
  });

  it('when several commands create it at once', async () => {
    const [path, names] = [createPath(), ['can', 'cap', 'mug']];
    const others = await Promise.all(names.map((name) => createGalleryFile([name, name])));
    const runs = await Promise.all(others.map((other) => runCommand(path, ['gallery', 'merge', other])));
    expect(runs.map(({ json }) => json.views).toSorted()).toEqual([1, 2, 3]);
    expect((await readObjectNames(path)).toSorted()).toEqual(names);
  });
});
