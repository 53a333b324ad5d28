import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { zstdCompressSync } from 'node:zlib';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { handleRequest } from '../src/cli/requests';
import { range } from '../src/data/lists';
import { createMemoryFile } from '../src/formats/archives/archive';
import { BufferedFile } from '../src/formats/blob-range';
import { openRosRecording } from '../src/formats/recordings/ros-recording';
import { connectEngine, iterateScans, openEngine as openBrowserEngine, serveEngine } from '../src/index';
import { openEngine } from '../src/node/index';
import { createDirectory } from './support/directories';
import { encodeColorPng, encodeDepthPng } from './support/files';
import { device } from './support/gpu';
import { createRandom } from './support/random';
import { createRecordedMessages, writeBag, writeDb3, writeMcap } from './support/recordings';
import { createColor, createDepth, createInfo } from './support/ros-messages';

const notices = [];
const engine = await openEngine({ device, onNotice: (notice) => notices.push(notice) });
afterAll(() => engine.close());

const MESSAGES = createRecordedMessages(6);
const WRITERS = {
  'a bag': writeBag,
  'an MCAP file with zstd': writeMcap,
  'an MCAP file of ROS 1 messages with LZ4': (messages) =>
    writeMcap(messages, { compression: 'lz4', serialization: 'ros1' }),
  'an MCAP file without indexes': (messages) => writeMcap(messages, { compression: '', isIndexed: false }),
  'an MCAP file of big-endian messages without chunks': (messages) =>
    writeMcap(messages, { compression: null, serialization: 'cdr-be' }),
  'an SQLite file': (messages) => writeDb3(messages, { pageSize: 512 }),
  'an SQLite file of compressed messages': (messages) => writeDb3(messages, { isCompressed: true }),
};

const openBytes = (bytes, options = {}, file = createMemoryFile(bytes)) =>
  openRosRecording({ recording: 'run', parts: ['run'], ...options }, undefined, () => file);
const readAll = (reader) => Array.fromAsync(range(reader.frameCount), reader.readFrame);
const summarise = ({ source, scan = source }) => [scan.depth[0] - 1000, scan.colors?.[0] ?? null];
const listPairs = (count) => range(count).map((i) => [i, i]);

describe.each(Object.entries(WRITERS))('%s', (_, write) => {
  const bytes = write(MESSAGES);

  test('gives its frames with their stamps, cameras and transforms', async () => {
    const reader = await openBytes(bytes);
    const frames = await readAll(reader);
    expect(reader).toMatchObject({ frameCount: 6, truncated: false, notices: [] });
    expect(frames.map(summarise)).toEqual(listPairs(6));
    expect(frames[2]).toMatchObject({
      stamp: { sec: 100, nanosec: 2e8 },
      frameId: 'camera',
      source: { camera: { fx: 32 } },
    });
    const pose = await reader.lookupTransform('base', 'camera', frames[2].stamp);
    expect([pose[3], pose[11]]).toEqual([expect.closeTo(0.2, 6), 0.1]);
    expect(summarise(await reader.readFrame(3))).toEqual([3, 3]);
  });

  test('cut anywhere, gives whole frames and says so', async () => {
    const counts = [];
    for (const length of range(40).map((i) => Math.floor(((i + 1) * (bytes.length - 10)) / 40))) {
      const reader = await openBytes(bytes.subarray(0, length)).catch(({ message }) => {
        expect(message).toContain('truncated');
      });
      if (!reader) continue;
      expect(reader.notices).toMatchObject([{ code: 'truncated-recording' }]);
      expect((await readAll(reader)).map(summarise)).toEqual(listPairs(reader.frameCount));
      counts.push(reader.frameCount);
    }
    expect(counts).toEqual(counts.toSorted());
    // The compressed SQLite file has all its rows in its last page.
    if (counts.length > 0) expect(counts.at(-1)).toBeGreaterThanOrEqual(5);
  });

  test('is paired by stamps, even if it was written a topic at a time', async () => {
    const sorted = MESSAGES.toSorted((a, b) => a.topic.localeCompare(b.topic));
    expect((await readAll(await openBytes(write(sorted)))).map(summarise)).toEqual(listPairs(6));
  });
});

describe('a bag', () => {
  const isColor = ({ topic }) => topic.includes('color');

  test.each(['lz4', 'bz2'])('that another program compressed with %s is read', async (compression) => {
    const reader = await openBytes(readFileSync(`tests/fixtures/${compression}.bag`), { allowMissingCamera: true });
    const expected = range(3).map((frame) => range(32 * 24).map((i) => 1000 + frame + (i % 7)));
    expect((await readAll(reader)).map(({ source }) => [...source.depth])).toEqual(expected);
  });

  test('that was never closed keeps the messages of its last chunk', async () => {
    const reader = await openBytes(writeBag(MESSAGES, { isClosed: false }));
    expect([reader.truncated, (await readAll(reader)).map(summarise)]).toEqual([true, listPairs(6)]);
  });

  test('without a camera asks for one, and takes a preset', async () => {
    const bytes = writeBag(MESSAGES.filter(({ type }) => type !== 'CameraInfo'));
    await expect((await openBytes(bytes)).readFrame(0)).rejects.toMatchObject({ diagnostic: { option: 'camera' } });
    const { source } = await (await openBytes(bytes, { camera: 'kinect', depthScale: 4000 })).readFrame(0);
    expect(source.camera).toMatchObject({ fx: 26.25, depthScale: 4000 });
  });

  test('gives no colour to a frame whose colour image was dropped', async () => {
    const dropped = MESSAGES.filter(isColor)[3];
    const frames = await readAll(await openBytes(writeBag(MESSAGES.filter((message) => message !== dropped))));
    expect(frames.map(summarise)).toEqual(listPairs(6).with(3, [3, null]));
    expect(frames.flatMap((frame) => frame.notices)).toMatchObject([{ code: 'unpaired-depth' }]);
  });

  test('whose cameras have different clocks is paired by the recorder’s', async () => {
    const shift = (entry) => ({ ...entry, message: createColor(entry.time + 5000, entry.message.data[0]) });
    const frames = await readAll(
      await openBytes(writeBag(MESSAGES.map((entry) => (isColor(entry) ? shift(entry) : entry)))),
    );
    expect(frames.map(summarise)).toEqual(listPairs(6));
  });

  test('whose stamps start again is paired in both parts', async () => {
    const part = createRecordedMessages(15);
    const frames = await readAll(
      await openBytes(writeBag([...part, ...part.map((entry) => ({ ...entry, time: entry.time + 1.5 }))])),
    );
    expect(frames.map(summarise)).toEqual([...listPairs(15), ...listPairs(15)]);
  });

  test('of a RealSense gives its depth unit and its extrinsics', async () => {
    const rotation = { x: 0, y: 0, z: 0, w: 1 };
    const listStream = (stream, image, focal, x) => [
      [`${stream}/info/camera_info`, 'CameraInfo', createInfo(0, '', focal)],
      [`${stream}/tf/0`, 'Transform', { translation: { x, y: 0, z: 0 }, rotation }],
      [`${stream}/image/data`, 'Image', image],
    ];
    const messages = [
      ...listStream('sensor_0/Depth_0', createDepth(5, 1000, '0'), 20, 0),
      ...listStream('sensor_0/Infrared_1', createDepth(5, 77, '0'), 20, 0),
      ...listStream('sensor_1/Color_0', createColor(5, 9, '0'), 30, 0.015),
      ['sensor_0/option/Depth Units/value', 'Float32', { bits: new Uint32Array(Float32Array.of(0.00025).buffer)[0] }],
    ].map(([topic, type, message]) => ({ topic: `/device_0/${topic}`, type, time: 1, message }));
    const { source, frameId } = await (await openBytes(writeBag(messages))).readFrame(0);
    expect([frameId, source.camera.depthScale, source.colorView.depthToColor[3]]).toEqual([
      'device_0/Color_0',
      4000,
      0.015,
    ]);
  });

  test('is read in ranges that do not grow with its length, and once', async () => {
    const measureReads = async (frameCount) => {
      const bytes = writeBag(createRecordedMessages(frameCount, { width: 160, height: 120 }));
      const lengths = [];
      const read = (start, length) => lengths.push(length) && bytes.subarray(start, start + length);
      const reader = await openBytes(bytes, {}, { size: bytes.length, read });
      const openingCount = lengths.length;
      for (const index of range(frameCount)) await reader.readFrame(index);
      return {
        largest: Math.max(...lengths),
        passCount: lengths.slice(openingCount).reduce((a, b) => a + b) / bytes.length,
      };
    };
    const [short, long] = [await measureReads(10), await measureReads(100)];
    expect(long.largest).toBe(short.largest);
    expect(long.passCount).toBeLessThan(1.1);
  });
});

describe('the engine', () => {
  test('joins the parts of a ROS 2 bag in their order', async () => {
    const messages = createRecordedMessages(11);
    const parts = range(11).map((i) => [`run/part_${i}.mcap`, writeMcap(messages.slice(i && 1 + 4 * i, 5 + 4 * i))]);
    const directory = createDirectory({ ...Object.fromEntries(parts), 'run/metadata.yaml': '' });
    for (const path of ['run', 'run/metadata.yaml']) {
      const recording = await engine.openRecording(join(directory, path));
      expect((await Array.fromAsync(iterateScans(recording))).map(summarise)).toEqual(listPairs(11));
      await recording.close();
    }
  });

  test('reports a part that metadata.yaml lists and the directory lacks, and skips one that was unpacked', async () => {
    const part = writeDb3(MESSAGES);
    const openBag = (names) =>
      engine.openRecording(
        createDirectory({
          'run_0.db3': part,
          'run_0.db3.zstd': zstdCompressSync(part),
          'metadata.yaml': `rosbag2_bagfile_information:\n  relative_file_paths: [${names}]`,
        }),
      );
    expect(await openBag('run/run_0.db3.zstd')).toMatchObject({ frameCount: 6, truncated: false });
    expect(await openBag('old_name.db3')).toMatchObject({ frameCount: 6, truncated: false });
    expect(await openBag('run_0.db3.zstd, run_1.db3.zstd')).toMatchObject({ frameCount: 6, truncated: true });
    expect(notices.at(-1)).toMatch(/lacks run_1.db3, which its metadata.yaml lists/);
  });

  test("reads the committed messages of SQLite's write-ahead log", async () => {
    const directory = createDirectory({ 'run.db3': writeDb3(MESSAGES.slice(0, 9)), 'all.db3': writeDb3(MESSAGES) });
    const path = join(directory, 'run.db3');
    using database = new DatabaseSync(path);
    database.exec('PRAGMA journal_mode = WAL');
    database.prepare('ATTACH ? AS source').run(join(directory, 'all.db3'));
    const copyMessage = database.prepare('INSERT INTO messages SELECT * FROM source.messages WHERE id = ?');
    for (const id of range(MESSAGES.length + 1).slice(10)) {
      copyMessage.run(id);
      // The log then starts again, and keeps stale frames at its end.
      if (id === 19) database.exec('PRAGMA wal_checkpoint(RESTART)');
    }
    const log = readFileSync(`${path}-wal`);
    const readPairs = async (logBytes) => {
      const copy = createDirectory({ 'run.db3': readFileSync(path), 'run.db3-wal': logBytes });
      const recording = await engine.openRecording(join(copy, 'run.db3'));
      expect(recording.truncated).toBe(true);
      return (await Array.fromAsync(iterateScans(recording))).map(summarise);
    };
    expect(await readPairs(log)).toEqual(listPairs(6));
    for (const damaged of [log.with(100, ~log[100]), log.subarray(0, 4200), log.subarray(0, 20)]) {
      const pairs = await readPairs(damaged);
      expect(pairs.length).toBeLessThan(6);
      expect(pairs.slice(0, 4)).toEqual(listPairs(4));
    }
    // Seeded fuzzing: the checksums must turn any damage into the loss of later frames only.
    const random = createRandom(7);
    for (const run of range(60)) {
      const offset = Math.floor(random() * (run % 2 === 0 ? 64 : log.length));
      const damaged = run % 5 === 0 ? log.subarray(0, offset + 1) : log.with(offset, Math.floor(256 * random()));
      const pairs = await readPairs(damaged);
      expect(pairs.slice(0, 4)).toEqual(listPairs(4));
    }
  });

  test("gives serve's track the stamp and frame id of a recording's frame", async () => {
    const recording = join(createDirectory({ 'run.bag': writeBag(MESSAGES) }), 'run.bag');
    const session = { gallery: await engine.openGallery(), trackers: new Map() };
    const requestTrack = (fields) =>
      handleRequest(Buffer.from(JSON.stringify({ command: 'track', recording, frame: 2, ...fields })), session);
    expect(await requestTrack()).toMatchObject({ stamp: { sec: 100, nanosec: 2e8 }, frameId: 'camera' });
    expect(await requestTrack({ frameId: 'wrist' })).toMatchObject({ stamp: { sec: 100 }, frameId: 'wrist' });
  });

  test('goes on after a damaged chunk', async () => {
    const bytes = writeMcap(MESSAGES, { compression: '', chunkLength: 1 });
    bytes[bytes.indexOf(Buffer.from(Uint16Array.of(1002, 1002).buffer))]++;
    const recording = await engine.openRecording(join(createDirectory({ 'run.mcap': bytes }), 'run.mcap'));
    await recording.read({ index: 1 });
    await expect(recording.read()).rejects.toThrow(/run.mcap, frame 2: has a chunk with a wrong checksum/);
    expect(summarise(await recording.read())).toEqual([3, 3]);
  });

  test('reads a directory of frames as a recording, stamped by their names', async () => {
    const frames = ['1305031102.5', '1305031102.25'].flatMap((time, i) => [
      [`rgb/${time}.png`, encodeColorPng(32, 24, () => 1 - i)],
      [`depth/${time}.png`, encodeDepthPng(32, 24, () => 1001 - i)],
    ]);
    const directory = createDirectory(Object.fromEntries(frames));
    const scans = await Array.fromAsync(iterateScans(await engine.openRecording(directory, { depthScale: 1000 })));
    expect(scans.map((scan) => [...summarise(scan), scan.stamp.nanosec])).toEqual([
      [0, 0, 2.5e8],
      [1, 1, 5e8],
    ]);
  });

  test('refuses a directory of several recordings, and files that are none', async () => {
    const directory = createDirectory({ 'a.bag': writeBag(MESSAGES), 'b.bag': 'text', 'c.mcap': '' });
    await expect(engine.openRecording(directory)).rejects.toThrow('There are 3 recordings');
    await expect(engine.openRecording(join(directory, 'b.bag'))).rejects.toThrow('b.bag: is not a ROS bag');
    await expect(engine.openRecording(join(directory, 'c.mcap'))).rejects.toThrow('c.mcap: is empty');
  });

  test('takes a recording in a data set only where there is nothing else', async () => {
    const directory = createDirectory({ 'a/run.bag': writeBag(MESSAGES), 'b/run.bag': '', 'b/mug.pcd': '' });
    const { entries } = await engine.openDataset(['a', 'b'].map((name) => join(directory, name)));
    expect(entries.map(({ name }) => name)).toEqual(['run', 'mug']);
  });

  test('plays a dropped file across a port', async () => {
    const { port1, port2 } = new MessageChannel();
    onTestFinished(() => port1.close());
    // Node cannot read a Blob synchronously, so the file is made on the engine's side.
    serveEngine(port2, async () => {
      const served = await openBrowserEngine({ device });
      return {
        ...served,
        openRecording: (path) => served.openRecording({ path, file: new BufferedFile(writeDb3(MESSAGES), path) }),
      };
    });
    const remote = await connectEngine(port1);
    const recording = await remote.openRecording('run.db3');
    const { scan, stamp, index } = await recording.hold({ index: 4 });
    expect([recording.frameCount, index, scan.pointCount, (await remote.getImage(scan)).colors[0]]).toEqual([
      6, 4, 768, 4,
    ]);
    expect((await recording.lookupTransform('base', 'camera', stamp))[3]).toBeCloseTo(0.4, 6);
    expect((await Array.fromAsync(iterateScans(recording))).map(summarise)).toEqual([[5, 5]]);
    await remote.close();
  });
});
