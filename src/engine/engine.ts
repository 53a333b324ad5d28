import { deserializeError, InputError, withErrorContext } from '../data/errors';
import { createDisplayColors } from '../data/frame';
import { createMutex, type Job } from '../data/job';
import type { Domain } from '../data/view';
import { createMemoryStore } from '../gallery/memory-store';
import type { GalleryStore } from '../gallery/store';
import { alignSource } from './align-source';
import type { DatasetOptions, Engine, EngineOptions, ScanInput } from './api';
import { EngineContext, reportProblems } from './context';
import { loadExample, simulateSequence } from './examples';
import { createGallery } from './gallery';
import type { Host } from './host';
import { resolveLabelledScans } from './labels';
import { normalizeScans } from './normalize-scans';
import { copyOptions } from './options';
import { createQueries, type Snapshot } from './queries';
import { isHandle, type ScanRecord } from './scan-registry';
import { type FileSource, toBlob } from './scans';
import { getCloud } from './scene-layout';
import { drawThumbnail } from './thumbnail';

/** Opens the device at once, so that a missing GPU rejects here. */
export async function openEngineOn(host: Host, options?: EngineOptions): Promise<Engine> {
  const engine = createEngine(host, options);
  await engine.getAdapter();
  return engine;
}

/** The device opens when a call first needs it. */
export function createEngine(host: Host, engineOptions?: EngineOptions): Engine {
  const context = new EngineContext(host, copyOptions(engineOptions));
  const { scans, queue } = context;
  const normalize = async (records: ScanRecord[], options: Job & Pick<DatasetOptions, 'scene'>) => {
    const result = await normalizeScans(context, records, options);
    reportProblems(result.problems, {});
    return result.scans;
  };
  const readCloud = async (scan: ScanInput, job: Job) => {
    const source = await alignSource(context, scans.resolve(scan).source, job);
    return source.kind === 'cloud' ? source : getCloud(await context.getGpu(), source, job);
  };

  return {
    getAdapter: () => context.call({}, () => context.getGpu().then(() => context.adapter)),
    openGallery: (file, given) =>
      context.call(given, async ({ create = true }) => createGallery(context, await openStore(host, file, create))),
    openViews: (given, job) =>
      context.call(job, async (options) => {
        const ids = given.map(({ scan }, index) => (isHandle(scan) ? scan.id : index + 1));
        const records = await normalize(resolveLabelledScans(scans, given)(), options);
        const views = records.map((record, index) => ({ ...record, id: ids[index], fingerprint: '' }));
        const createSnapshot = (domain: Domain): Snapshot => ({
          views: views.filter((view) => view.domain === domain),
          settings: {},
          learned: {},
        });
        const snapshots = { objects: createSnapshot('objects'), places: createSnapshot('places') };
        const getSnapshot = async (domain: Domain) => snapshots[domain];
        return createQueries(context, { name: 'gallery', queue: createMutex(), getSnapshot }).queries;
      }),
    openDataset: (inputs, given) =>
      context.call(given, async (options) => (await import('./dataset')).openDataset(context, inputs, options)),
    openRecording: (inputs, given) =>
      context.call(given, async (options) =>
        (await import('./recording')).openRecording(context, [inputs].flat(), options),
      ),
    evaluatePoses: (inputs, given) =>
      context.call(given, async (options) =>
        (await import('./poses/evaluate')).evaluatePoses(context, [inputs].flat(), options),
      ),
    readPoseTarget: (inputs, { sceneId, imageId, objectId }) =>
      context.call({}, async () =>
        (await import('./poses/pose-set')).readPoseTarget(host, [inputs].flat(), { sceneId, imageId, objectId }),
      ),
    async openLive(url, given) {
      const options = await context.call(given, (copy) => copy);
      return (await import('./live/live-source')).openLiveSource(context, url, options);
    },
    simulateSequence: (domain) => context.call({}, () => simulateSequence(context, domain)),
    loadExample: (name, domain, given) => context.call(given, (job) => loadExample(context, name, domain, job)),

    holdScan: (scan, given) =>
      context.call(given, async (options) =>
        scans.hold((await normalize([scans.resolve(scan, options.domain)], options))[0]),
      ),
    extractPoints: (scan, flags, name, given) =>
      context.call(given, async (job) =>
        scans.holdPoints(await readCloud(scan, job), (point) => flags[point] === 1, name),
      ),
    releaseScans: async (handles) => scans.release(handles),
    getCloud: (scan, given) => context.call(given, async (job) => structuredClone(await readCloud(scan, job))),
    async getImage(scan) {
      const record = scans.resolve(scan);
      const frame = record.frame ?? (await alignSource(context, record.source));
      return frame.kind === 'frame'
        ? { width: frame.width, height: frame.height, colors: createDisplayColors(frame), camera: { ...frame.camera } }
        : null;
    },
    exportCloud: (scan, format, given) =>
      context.call(given, async (job) => {
        const [cloud, { CLOUD_ENCODERS }] = await Promise.all([
          readCloud(scan, job),
          import('../formats/clouds/encode'),
        ]);
        const encode = CLOUD_ENCODERS.get(`.${format}`);
        if (!encode) throw new InputError(`format must be pcd or ply, not ${format}`);
        return new Blob([encode(cloud)]);
      }),
    drawThumbnail: async (scan) => drawThumbnail(await alignSource(context, scans.resolve(scan).source)),

    async describe(scan, given) {
      const record = scans.resolve(scan);
      return context.call(
        given,
        async (options) => {
          const aligned = { ...record, source: await alignSource(context, record.source, options) };
          return (await import('./describe')).describeSource(() => context.getGpu(), aligned, options);
        },
        queue,
      );
    },
    simulate: (given) =>
      context.call(
        given,
        async ({ signal }) => (await import('./simulate')).simulate(await context.getGpu(), signal),
        queue,
      ),
    async simulateScene(meshes = [], given) {
      const records = meshes.map((mesh) => scans.resolve(mesh));
      return context.call(
        given,
        async (options) =>
          (await import('./simulate-scene')).simulateScene(
            await context.getGpu(),
            await normalize(records, {}),
            options,
          ),
        queue,
      );
    },
    benchmark: (given) =>
      context.call(
        given,
        async (job) => {
          job.onProgress?.({ stage: 'Benchmarking', done: 0, total: 1 });
          const [gpu, { benchmarkGpu, SCALES }] = await Promise.all([
            context.getGpu(),
            import('./benchmark/benchmark'),
          ]);
          return Array.fromAsync(benchmarkGpu(gpu, context.adapter.software ? SCALES.software : SCALES.page, job));
        },
        queue,
      ),
    close: () => context.close(),
  };
}

async function openStore(
  host: Host,
  file: FileSource | GalleryStore | undefined,
  create: boolean,
): Promise<GalleryStore> {
  if (file === undefined) return createMemoryStore();
  if (typeof file === 'string') {
    const store = await withErrorContext(file, () => host.openStore(file, { create }));
    // A file that is no gallery is refused now.
    await store.getRevision();
    return store;
  }
  if ((file as GalleryStore)?.applyChanges) return file as GalleryStore;
  const [store, blob] = [createMemoryStore(), await withErrorContext('gallery', () => toBlob(file as Blob))];
  const { problems } = await (await import('../gallery/transfer')).importGallery(store, blob);
  if (problems.length > 0) throw deserializeError(problems[0]);
  return store;
}
