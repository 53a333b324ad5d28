import type { Answer, Match } from '../data/answer';
import { createProblem, InputError } from '../data/errors';
import type { StoredView } from '../data/gallery';
import type { Job } from '../data/job';
import { freeArray } from '../data/lists';
import type { Alignment } from '../data/pose';
import type { Source } from '../data/source';
import { clearDescriptions, type Domain, hasColor, type View } from '../data/view';
import { loadSources, loadViews } from '../data/view-loader';
import { getMainPath } from '../formats/datasets/entry';
import type { GallerySnapshot } from '../gallery/snapshot';
import { retryOnConflict } from '../gallery/store';
import { profileKernels } from '../gpu/profile';
import { areSettingsEqual, mergeSettings } from '../methods/gallery-settings';
import { getMethod, getVariant, parseMethods } from '../methods/table';
import { measureObject } from '../preprocessing/extents';
import { formatObjectGap } from '../preprocessing/normalize';
import { createObjectReport, createPlaceReport, createSceneReport } from '../report/answers';
import type { DetectOptions, MatchInput, RankOptions, ReadonlyGallery, ScanInput } from './api';
import { type EngineContext, type Mutex, reportProblems } from './context';
import { detectInCrop } from './crop';
import { detectInParts } from './detect-parts';
import { createSceneImages, resolveObjectNames, validateDetectOptions } from './detection';
import { resolveLabelledScans } from './labels';
import { LabelOutlierDetector } from './map/label-outliers';
import { measureScene } from './measure-scene';
import { normalizeScans, removeMesh } from './normalize-scans';
import type { Query, QueryScope } from './query-scope';
import { Recognizer } from './recognizer';
import { isHandle } from './scan-registry';
import { createSceneLayout, getCloud } from './scene-layout';

/** Views without a store have no cache to write. */
export type Snapshot = Pick<GallerySnapshot, 'views' | 'settings' | 'learned'> & Partial<GallerySnapshot>;

/** Where a gallery's queries get their views. */
export interface ViewSource {
  /** For error messages. */
  name: string;
  queue: Mutex;
  /** The same object as long as the domain's views are unchanged. */
  getSnapshot(domain: Domain, job: Job): Promise<Snapshot>;
}

type Call = EngineContext['call'];

/** The queries of a gallery, which keep its views on the GPU until they change. `call` is for its other methods. */
export function createQueries(context: EngineContext, source: ViewSource): { queries: ReadonlyGallery; call: Call } {
  const { scans } = context;
  const recognizers = new Map<Domain, Recognizer>();
  const dispose = (): void => {
    for (const recognizer of recognizers.values()) recognizer.release();
    recognizers.clear();
    context.disposers.delete(dispose);
  };
  context.disposers.add(dispose);
  const call: Call = (given, work, queue) =>
    context.call(
      given,
      (options) =>
        context.disposers.has(dispose) ? work(options) : Promise.reject(new Error('The gallery is closed')),
      queue,
    );

  const query: Query = (fixedDomain, given, work) => {
    const run = async (options: NonNullable<typeof given>) => {
      let domain = fixedDomain ?? (options.method && getMethod(parseMethods([options.method])[0]).domain);
      domain ||= (await source.getSnapshot('objects', options)).views.length > 0 ? 'objects' : 'places';
      const [method, ...others] = parseMethods(options.method ? [options.method] : [], domain);
      if (others.length > 0) throw new InputError(`Give one method, such as ${method}`);
      const snapshot = await source.getSnapshot(domain, options);
      snapshot.dropOutdated?.();
      const { views, learned } = snapshot;
      if (views.length === 0 && !options.allowEmpty) throw new InputError(`holds no ${domain}`, { path: source.name });
      const settings = mergeSettings(snapshot.settings, options.settings);
      const gpu = await context.getGpu();
      if (recognizers.get(domain)?.gallery !== views) {
        recognizers.get(domain)?.release();
        recognizers.set(domain, new Recognizer(gpu, views, learned));
      }
      const normalize: QueryScope['normalize'] = async (records, { scene, onProblem } = {}) => {
        const result = await normalizeScans(context, records.map(removeMesh), {
          ...options,
          scene,
          getSizeReferences: async () => views,
        });
        reportProblems(result.problems, { onProblem });
        return result.scans;
      };
      const recognizer = recognizers.get(domain) as Recognizer;
      const result = work({ gpu, views, recognizer, normalize, options: { ...options, method, settings } });
      // What other settings compute is not stored, so that trying them out does not enlarge a file.
      if (!areSettingsEqual(settings, mergeSettings(snapshot.settings)))
        return result.finally(() => snapshot.skipComputed?.());
      await result;
      const failure = await snapshot.saveComputed?.();
      const detail = `${failure}, so what was computed for it is not kept`;
      if (failure) context.notify({ code: 'cache-not-saved', path: source.name, detail });
      return result;
    };
    // Views are read on demand, so one may be removed during the query.
    return call(given, (options) => retryOnConflict(() => run(options)), source.queue);
  };

  function findView(views: StoredView[], viewId: number): View {
    const view = views.find(({ id }) => id === viewId);
    if (!view) throw new InputError(`holds no view with the id ${viewId}`, { path: source.name });
    return view;
  }

  function resolveMatches(views: StoredView[], inputs: MatchInput[]): Match[] {
    return inputs.map(({ viewId, distance = 0, pose, overlap, residual }) => {
      const alignment = pose ? ({ pose, overlap, residual } as Alignment) : undefined;
      return { view: findView(views, viewId), distance, alignment };
    });
  }

  /** A report for each scan, or null for one that was passed to `onProblem`. */
  async function rank(domain: Domain, given: ScanInput | ScanInput[], rankOptions: RankOptions<string> = {}) {
    const isBatch = Array.isArray(given);
    const { top: limit = Number.POSITIVE_INFINITY, detailed } = rankOptions;
    if (!(limit >= 1)) throw new InputError('top must be 1 or more');
    const inputs = [given].flat();
    const records = inputs.map((scan, i) => scans.resolve(scan, domain, isBatch ? `scan ${i}` : undefined));
    const reports = await query(domain, rankOptions, async ({ gpu, recognizer, options, normalize }) => {
      const queries = await normalize(records, options);
      for (const { entry, objectGap } of queries) {
        const detail = objectGap && `${formatObjectGap(objectGap)}. Detect them as a scene`;
        if (detail) context.notify({ code: 'multiple-objects', path: getMainPath(entry), detail });
      }
      // A paper's method keeps no descriptors of a query. These stay with its handle, for `explain` and other variants.
      if (detailed && getVariant(options.method).inPaper)
        await getMethod(options.method).describe(gpu, queries, { ...options, methods: [options.method] });
      const answers = await recognizer.recognize(queries, { ...options, limit });
      const { noDescriptorsReason } = getMethod(options.method);
      const failed = queries.filter((_, i) => answers[i].matches.length === 0);
      reportProblems(
        failed.map(({ entry }) => createProblem(getMainPath(entry), noDescriptorsReason)),
        options,
      );
      const reports = answers.map((answer, i) => {
        const report =
          domain === 'places'
            ? createPlaceReport(answer)
            : createObjectReport(answer, queries[i], measureObject(queries[i]));
        return answer.matches.length === 0 ? null : detailed ? addViewIds(report, answer) : report;
      });
      const reportsByEntry = new Map(queries.map(({ entry }, i) => [entry, reports[i]]));
      return records.map(({ entry }) => reportsByEntry.get(entry) ?? null);
    });
    for (const [i, record] of records.entries()) scans.freeCopy(inputs[i], record);
    return isBatch ? reports : reports[0];
  }

  const queries: ReadonlyGallery = {
    recognize: ((scan, options) => rank('objects', scan, options)) as ReadonlyGallery['recognize'],
    locate: ((frame, options) => rank('places', frame, options)) as ReadonlyGallery['locate'],

    async detect(scan, detectOptions = {}) {
      const { detailed, layout } = detectOptions;
      const record = scans.resolve(scan, 'objects');
      validateDetectOptions(context.host, record, source.name, detectOptions);
      const result = await query('objects', detectOptions, async ({ gpu, views, recognizer, options, normalize }) => {
        const objects = resolveObjectNames(views, source.name, options);
        const [scene] = await normalize([record], { scene: true });
        const detect = (whole: Source) =>
          detectInCrop(whole, (options as DetectOptions).crop, (part) =>
            recognizer.detect(part, { ...options, objects }),
          );
        const found = measureScene(scene, await detectInParts(scene, detect));
        const { detections, labels } = found;
        const report = createSceneReport(found);
        Object.assign(report, await createSceneImages(context.host, scene, labels, report.objects, options));
        if (!detailed && !layout) {
          freeArray(labels);
          return report;
        }
        const usedColor = [scene, ...views].every(hasColor);
        const cloud = layout && (await getCloud(gpu, scene.source, options));
        return {
          ...report,
          labels,
          objects: detections.map((detection, i) => {
            const ranking = addViewIds(createObjectReport({ ...detection, usedColor }, {}, detection), detection);
            return { ...report.objects[i], ranking };
          }),
          ...(cloud && { layout: createSceneLayout(context, scene.name, cloud, found) }),
        };
      });
      scans.freeCopy(scan, record);
      return result;
    },

    openTracker: (given) =>
      call(given, async (options) =>
        (await import('./tracking/tracker')).createTracker({ scans, query, galleryName: source.name }, options),
      ),

    async track(input, given) {
      // It is not one pending call, since the engine could then never close during a live source.
      const options = await call(given, (copy) => copy);
      const tracker = await queries.openTracker(options);
      return (await import('./tracking/sources')).trackSource(context, tracker, input, options);
    },

    async explain(scan, given, explainOptions) {
      const inputs = structuredClone(given);
      const record = isHandle(scan) && scan.id > 0 ? scan.id : scans.resolve(scan);
      return query(
        undefined,
        { ...explainOptions, allowEmpty: true },
        async ({ views, recognizer, options, normalize }) => {
          const { domain } = getMethod(options.method);
          const [capture] =
            typeof record === 'number' ? [findView(views, record)] : await normalize([{ ...record, domain }]);
          return recognizer.explain(capture, resolveMatches(views, inputs), options);
        },
      );
    },

    async projectMatches(scan, given, { scene, ...job } = {}) {
      const inputs = structuredClone(given);
      const record = isHandle(scan) && scan.id > 0 ? scan.id : scans.resolve(scan, 'objects');
      const sceneRecords = scene ? [scans.resolve(scene, 'objects')] : [];
      return query('objects', job, async ({ views, recognizer, options, normalize }) => {
        const [capture] = typeof record === 'number' ? [findView(views, record)] : await normalize([record]);
        const [whole] = await normalize(sceneRecords, { scene: true });
        const index = await recognizer.getIndex(options.method);
        if (!index.project) throw new InputError(`The method ${options.method} cannot project its matches`);
        const matches = resolveMatches(views, inputs);
        await loadSources([capture, ...matches.map(({ view }) => view)]);
        return index.project(capture, matches, whole?.source, options);
      });
    },

    sampleMesh: (viewId) =>
      query('objects', {}, async ({ views }) =>
        (await import('./mesh-samples')).sampleMesh(findView(views, viewId).source),
      ),

    async evaluate(given = [], { methods: names = [], ...evaluateOptions } = {}) {
      const records = resolveLabelledScans(scans, given)();
      const { detailed } = evaluateOptions;
      return query(
        undefined,
        { ...evaluateOptions, method: names[0] },
        async ({ gpu, views, recognizer, options, normalize }) => {
          const { evaluateMethods } = await import('./evaluation/evaluation');
          const methods = parseMethods(names, getMethod(options.method).domain);
          await loadViews(views, options);
          return evaluateMethods(gpu, views, await normalize(records, options), {
            ...options,
            methods,
            detailed,
            recognizer,
          });
        },
      );
    },

    async sweep(given, parameter, sweepOptions) {
      const records = resolveLabelledScans(scans, given)();
      return query('places', sweepOptions, async ({ gpu, views, recognizer, options, normalize }) => {
        const { sweepParameter } = await import('./evaluation/sweeps');
        await loadViews(views, options);
        return sweepParameter(gpu, views, await normalize(records), parameter, { ...options, recognizer });
      });
    },

    computeMap: (mapOptions) =>
      query(undefined, mapOptions, async ({ views, recognizer, options }) => {
        options.onProgress?.({ stage: 'Drawing the map', done: 0, total: 1 });
        const { chooseLandmarks, computeEmbedding } = await import('./map/embedding');
        const landmarks = chooseLandmarks(views);
        const rows: Float32Array[] = [];
        await recognizer.computeViewDistances(
          landmarks.map((index) => views[index]),
          options,
          (index, row) => {
            rows[index] = row;
          },
        );
        return computeEmbedding(landmarks, rows);
      }),

    async projectOntoMap(scan, map, mapOptions) {
      const record = scans.resolve(scan);
      return query(undefined, mapOptions, async ({ views, recognizer, options, normalize }) => {
        const { projectOntoMap } = await import('./map/embedding');
        const captures = await normalize([{ ...record, domain: views[0].domain }]);
        let distances: Float32Array = new Float32Array();
        if (captures.every(hasColor) || !views.every(hasColor))
          await recognizer.computeViewDistances(captures, options, (_, row) => {
            distances = row;
          });
        return distances.some(Number.isFinite) ? projectOntoMap(map, distances) : null;
      });
    },

    findLabelOutliers: (outlierOptions) =>
      query(undefined, outlierOptions, async ({ views, recognizer, options }) => {
        const detector = new LabelOutlierDetector(views);
        const report = (done: number) => options.onProgress?.({ stage: 'Checking labels', done, total: views.length });
        report(0);
        await recognizer.computeViewDistances(views, options, (index, row) => {
          report(index);
          detector.record(index, row);
        });
        return detector.list();
      }),

    async profile(scan, { scene, ...profileOptions } = {}) {
      const record = scans.resolve(scan);
      return query(
        undefined,
        { ...profileOptions, allowEmpty: scene },
        async ({ gpu, recognizer, options, normalize }) => {
          const [capture] = await normalize([{ ...record, domain: getMethod(options.method).domain }], { scene });
          // Three runs: to warm up, to time the whole, and to time each kernel, which slows it.
          const run = (done: number): Promise<unknown> => {
            options.onProgress?.({ stage: 'Timing the query', done, total: 3 });
            const [undescribed, silentOptions] = [
              clearDescriptions(capture),
              { ...options, onProgress: undefined, limit: 1 },
            ];
            return scene
              ? detectInParts(undescribed, (part) => recognizer.detect(part, silentOptions))
              : recognizer.recognize([undescribed], silentOptions);
          };
          await run(0);
          const start = performance.now();
          await run(1);
          const milliseconds = performance.now() - start;
          return { milliseconds, kernels: (await profileKernels(gpu, () => run(2))).kernels };
        },
      );
    },

    // This fails only if the engine is closed, which has done the same.
    close: () => context.call({}, dispose, source.queue).catch(() => undefined),
  };
  return { queries, call };
}

function addViewIds<Report extends { matches: object[] }>(report: Report, { matches }: Answer): Report {
  return {
    ...report,
    matches: report.matches.map((match, i) => ({ ...match, viewId: (matches[i].view as StoredView).id })),
  };
}
