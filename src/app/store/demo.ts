import type { Domain } from '../../data/view';
import { engine, releaseScans, runTask } from './engine';
import { getState, isDemo, setDomainState, setState } from './state';

const PART_COUNT = 4;

const controllers: Partial<Record<Domain, AbortController>> = {};

/** Loads a domain's demo, unless it has been loaded or stopped before. The user's own views stop it. */
export async function loadDemoOnce(): Promise<void> {
  const { engine, domain } = getState();
  if (engine.status === 'ready' && !controllers[domain]) await loadDemo();
}

export async function loadDemo(): Promise<void> {
  const { domain } = getState();
  controllers[domain] = new AbortController();
  const demo = await runTask((job) => engine.loadExample('demo', domain, job), controllers[domain]);
  if (!demo) return;
  const [gallery, queries] = [demo.gallery, demo.queries].map((scans) =>
    scans.map((scan) => ({ ...scan, simulated: true })),
  );
  const hasQueries = getState()[domain].queries.length > 0;
  if (hasQueries) releaseScans(queries);
  setDomainState(hasQueries ? { gallery } : { gallery, queries, query: queries[0] }, domain);
}

export function stopDemo(domain: Domain): void {
  controllers[domain] ??= new AbortController();
  controllers[domain].abort();
}

/** Adds a mesh to the simulated gallery, and shows a table with several such parts. */
export async function loadMeshDemo(): Promise<void> {
  const scans = await runTask(async (job) => {
    job.onProgress?.({ stage: 'Simulating a Kinect', done: 0, total: 1 });
    const { frame, meshes } = await engine.simulateScene([], {
      count: PART_COUNT,
      signal: job.signal,
    });
    return Promise.all([engine.holdScan(meshes[0]), engine.holdScan(frame, { scene: true })]);
  });
  if (!scans) return;
  const [mesh, query] = ['bracket', 'brackets'].map((name, i) => ({
    ...scans[i],
    name,
    object: name,
    category: name,
    simulated: true,
  }));
  const { gallery, queries } = getState().objects;
  // The user's own views may have replaced the demo meanwhile.
  if (!gallery[0]?.simulated) return releaseScans(scans);
  setDomainState({ gallery: [...gallery, mesh], queries: [query, ...queries], query }, 'objects');
}

/** Shows the real samples instead of the gallery, which stays stored as it is. */
export async function loadSamples(): Promise<void> {
  setState({ problems: [] });
  const samples = await runTask((job) => engine.loadExample('samples', 'objects', job));
  if (!samples) return;
  stopDemo('objects');
  const [gallery, scenes] = [samples.gallery, samples.queries].map((scans) =>
    scans.map((scan) => ({ ...scan, sample: true })),
  );
  const queries = [...scenes, ...getState().objects.queries.filter((item) => !isDemo(item))];
  setDomainState({ gallery, queries, query: scenes.at(-1), result: null }, 'objects');
}
