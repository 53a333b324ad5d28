import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { createPath } from './support/galleries';

const STACK_FRAME = /^\s+at /m;

function startServer() {
  const child = spawn(process.execPath, ['dist/cli.js', 'serve', '--gallery', createPath()]);
  onTestFinished(() => void child.kill());
  return { child, result: Promise.all([once(child, 'close'), text(child.stderr)]) };
}

it('gives one response for each request line, with its id exactly as it was sent', async () => {
  const { child, result } = startServer();
  const ids = ['1736328382123456789', '1e999', '{"stamp":[1736328382.123456789,-0]}'];
  const lines = [
    ...ids.map((id) => `{"id":${id}}`),
    '{"id":"a\u2028b\u2029c\u0085d",\r"command":"none"}',
    '\u2028',
    `{"id":${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
    ' \r',
    'null',
  ];
  child.stdin.write(`${lines.join('\n')}\n`);
  child.stdin.end(Buffer.from('{"id":"\xff"}\n{"id":"last"}', 'latin1'));
  // Like many clients' readers, this one also splits at U+2028.
  const responses = await Array.fromAsync(createInterface({ input: child.stdout }));
  expect(responses.slice(0, ids.length).map((line) => line.split(',"error"')[0])).toEqual(
    ids.map((id) => `{"id":${id}`),
  );
  expect(responses.slice(ids.length).map((line) => JSON.parse(line))).toEqual(
    [
      ['a\u2028b\u2029c\u0085d', 'command: should be'],
      [null, 'JSON'],
      [null, 'nested deeper than 32'],
      [null, 'request: '],
      [null, 'utf-8'],
      ['last', 'command: should be'],
    ].map(([id, cause]) => ({ id, error: expect.stringContaining(cause) })),
  );
  expect(await result).toEqual([[0, null], expect.not.stringMatching(STACK_FRAME)]);
});

it('refuses a line of 600 MB before it ends, and then continues', async () => {
  const { child, result } = startServer();
  const responses = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const block = Buffer.alloc(2e6, 'x');
  child.stdin.write(block);
  expect(JSON.parse((await responses.next()).value)).toEqual({ id: null, error: expect.stringContaining('1048576') });
  for (let count = 1; count < 300; count++) if (!child.stdin.write(block)) await once(child.stdin, 'drain');
  child.stdin.end('\n{"id":2}\n');
  expect((await Array.fromAsync(responses)).map((line) => JSON.parse(line).id)).toEqual([2]);
  expect(await result).toEqual([[0, null], expect.not.stringMatching(STACK_FRAME)]);
});

it('stops when its output is closed, although its input stays open', async () => {
  const { child, result } = startServer();
  child.stdout.destroy();
  child.stdin.write('{"id":1}\n');
  expect(await result).toEqual([[0, null], expect.not.stringMatching(STACK_FRAME)]);
});
