import { writeFileSync } from 'node:fs';
import { sum } from '../../src/data/lists';
import type { Capture } from '../../src/data/view';
import { SURF_LENGTH } from '../../src/features/stage';
import { type Entry, getMainPath } from '../../src/formats/datasets/entry';
import { loadEntries } from '../../src/formats/datasets/load';
import { encodeNpy } from '../../src/formats/npy';
import { readVectors, unpadVectors } from '../../src/geometry/batch';
import { loadImages } from '../../src/geometry/images';
import { unprojectImages } from '../../src/geometry/sampling';
import type { Gpu } from '../../src/gpu/gpu';
import type { Scope } from '../../src/gpu/scope';
import { refineCentres, seedCentres } from '../../src/matching/kmeans';
import { createImageCodec } from '../../src/methods/bag-of-words/codecs';
import { ensureFramesDescribed } from '../../src/methods/bag-of-words/describe';
import { locateKeypoints, sampleSurface } from '../../src/methods/bag-of-words/surface';
import type { Channel } from '../../src/methods/bag-of-words/variants';
import { getFrame } from '../../src/methods/frames';
import { DEFAULT_SETTINGS as settings } from '../../src/methods/settings';
import { withDecoders } from '../../src/node/decoder-pool';
import { readFromDisk } from '../../src/node/disk';
import { loadViews, readEntries, takeEveryNth } from '../data';
import { timeKmeans, timePclFrameNormals, timePclSpinImages, timeSift } from '../peers';
import { measureSeconds, type Timing, timeRepeatedly } from '../timing';
import { computeNormals } from './clouds';
import type { Context } from './context';

const FRAME_STEP = 11;
/** OpenCV's SURF is not in Debian. On these frames it takes this many times as long as its SIFT. */
const SURF_PER_SIFT = 1.6;
const KMEANS = { rows: 50_000, words: 100, iterations: 30 };

const readRoomEntries = async (step: number): Promise<Entry[]> =>
  takeEveryNth(await readEntries('rooms', 'frames'), step);

/** Once each, since the threads are restarted for each data set. */
export async function timeDecoding(): Promise<Timing[]> {
  const entries = await readRoomEntries(2);
  const first = await measureSeconds(() =>
    withDecoders(entries, (decoders) => loadEntries(entries, readFromDisk, { decoders })),
  );
  const peerSeconds = await measureSeconds(() => loadViews(entries));
  return [
    {
      job: `Decoding ${entries.length} rooms frames on threads`,
      through: 'engine',
      first,
      peer: 'one thread',
      peerSeconds,
    },
  ];
}

/** One frame at a time, from memory to memory. */
export async function timeFrameNormals({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const frames = (await loadViews(await readRoomEntries(4 * FRAME_STEP))).map(getFrame);
  const files: string[] = [];
  for (const frame of frames) {
    const unprojectFrame = (scope: Scope): GPUBuffer => unprojectImages(scope, loadImages(scope, [frame]), 0);
    const points = await gpu.run((scope) => scope.readFloats(unprojectFrame(scope), 4 * frame.depth.length));
    files.push(`${temporaryDirectory}/${files.length}.points`);
    writeFileSync(files[files.length - 1], unpadVectors(points, 0, frame.depth.length));
  }
  const times = await timeRepeatedly(async () => {
    for (const frame of frames) await computeNormals(gpu, [frame]);
  });
  const pcl = timePclFrameNormals(settings.normalRadius, frames[0].width, files);
  const row = { job: `${frames.length} rooms frames to normals`, through: 'engine', ...times };
  return [
    { ...row, peer: 'PCL, k-d tree', peerSeconds: pcl?.inTree ?? null, required: { speedup: 2 } },
    { ...row, peer: 'PCL, search in the image', peerSeconds: pcl?.inImage ?? null, required: { speedup: 2 } },
  ];
}

/** Decoded frames to descriptors. */
export async function timeFrames({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const entries = await readRoomEntries(FRAME_STEP);
  const frames = await loadViews(entries);
  const [spin, d2] = (['spin', 'd2'] as const).map((shape): Channel => ({ kind: 'shape', shape }));
  const createDescribeJob = (channels: Channel[], keepsDescriptions: boolean) => (): Promise<unknown> =>
    ensureFramesDescribed(
      gpu,
      frames.map((frame) => ({ ...frame, descriptions: keepsDescriptions ? { ...frame.descriptions } : {} })),
      channels,
      settings,
    );

  const surfTimes = await timeRepeatedly(createDescribeJob([], false));
  await ensureFramesDescribed(gpu, frames, [], settings);
  const sift = timeSift(entries.map(getMainPath));
  const surf = sift && SURF_PER_SIFT * sift;
  const files: string[] = [];
  for (const [i, frame] of frames.entries())
    files.push(await saveSampledCloud(gpu, frame, `${temporaryDirectory}/${i}.cloud`));
  const pcl = timePclSpinImages(settings.regionRadius, settings.regionNormalRadius, files);

  const job = `${frames.length} rooms frames to`;
  const through = 'engine';
  return [
    { job: `${job} SURF`, through, ...surfTimes, peer: `SIFT × ${SURF_PER_SIFT}`, peerSeconds: surf },
    {
      job: `${job} spin images`,
      through,
      ...(await timeRepeatedly(createDescribeJob([spin], true))),
      peer: 'PCL',
      peerSeconds: pcl,
    },
    {
      job: `${job} SURF, spin and D2`,
      through,
      ...(await timeRepeatedly(createDescribeJob([spin, d2], false))),
      peer: 'both',
      peerSeconds: surf && pcl && surf + pcl,
      required: { speedup: 2 },
    },
  ];
}

/** The cloud and the keypoints that our own spin images use, as spin-images.cpp reads them. */
function saveSampledCloud(gpu: Gpu, frame: Capture, path: string): Promise<string> {
  return gpu.run(async (scope) => {
    const surface = await sampleSurface(scope, loadImages(scope, [getFrame(frame)]), settings);
    const [sites] = await locateKeypoints(scope, surface, [
      [...frame.descriptions[createImageCodec(settings).keys[0]].keypoints],
    ]);
    const keypoints = Int32Array.from(new Set(sites.map(({ point }) => point)));
    const [positions] = await readVectors(scope, surface.batch, surface.batch.buffers.points);
    const parts = [Uint32Array.of(positions.length / 3, keypoints.length), positions, keypoints];
    writeFileSync(path, Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer))));
    return path;
  });
}

export async function timeVocabulary({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const frames = await loadViews(await readRoomEntries(FRAME_STEP));
  await ensureFramesDescribed(gpu, frames, [], settings);
  const { words, iterations } = KMEANS;
  const sets = frames.map(({ descriptions }) => descriptions[createImageCodec(settings).keys[0]].descriptors);
  const count = Math.min(KMEANS.rows, sum(sets.map((set) => set.length / SURF_LENGTH)));
  const rows = Float32Array.from(sets.flatMap((set) => [...set])).slice(0, count * SURF_LENGTH);
  writeFileSync(`${temporaryDirectory}/rows.npy`, encodeNpy(rows, [count, SURF_LENGTH]));
  const times = await timeRepeatedly(() =>
    gpu.run(async (scope) => {
      const points = { blocks: [{ buffer: scope.upload(rows), count }], width: SURF_LENGTH };
      const iterationCount = await refineCentres(scope, points, seedCentres(scope, points, words, 0), iterations);
      if (iterationCount < iterations)
        throw new Error('k-means converged before the last iteration, so the times are not comparable');
    }),
  );
  const job = `k-means, ${count} × ${SURF_LENGTH}, ${words} words, ${iterations} iterations`;
  const peerSeconds = timeKmeans(`${temporaryDirectory}/rows.npy`, words, iterations);
  return [{ job, through: 'engine', ...times, peer: 'scikit-learn', peerSeconds }];
}
