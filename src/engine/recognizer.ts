import type { Match, Recognition, Scene } from '../data/answer';
import { InputError } from '../data/errors';
import type { LearnedData } from '../data/gallery';
import type { Job } from '../data/job';
import type { Source } from '../data/source';
import type { PosePrediction, Sighting } from '../data/tracking';
import type { Capture, View } from '../data/view';
import { loadSources, loadViews } from '../data/view-loader';
import type { Gpu } from '../gpu/gpu';
import type { Explanation } from '../methods/explanation';
import type {
  DetectOptions,
  DistanceVisitor,
  Method,
  MethodIndex,
  MethodOptions,
  RankOptions,
} from '../methods/method';
import { getDefaultMethod, getMethod, type MethodName } from '../methods/table';

/** Answers from one gallery's objects or places by any method, and keeps their indexes. Calls must not overlap. */
export class Recognizer {
  private readonly indexes = new Map<Method, MethodIndex>();

  constructor(
    private readonly gpu: Gpu,
    readonly gallery: readonly View[],
    private readonly learned: LearnedData = {},
  ) {}

  /** The index of the method that has the variant `name`. It is created on first use. */
  async getIndex(name: MethodName, job?: Job): Promise<MethodIndex> {
    const method: Method = getMethod(name);
    if (!method.loadsViews && !this.indexes.has(method)) await loadViews(this.gallery, job);
    const index = this.indexes.get(method) ?? (await method.createIndex(this.gpu, this.gallery, this.learned));
    return this.indexes.getOrInsert(method, index);
  }

  async recognize(queries: readonly Capture[], options: RankOptions<MethodName>): Promise<Recognition[]> {
    if (this.gallery.length === 0) throw new InputError(`The gallery holds no ${getMethod(options.method).domain}`);
    return (await this.getIndex(options.method, options)).rank(queries, options);
  }

  /** Finds the objects in an uncut frame or cloud, and names them by the default method. The gallery may be empty. */
  async detect(scene: Source, options: DetectOptions = {}): Promise<Scene> {
    const method = getDefaultMethod('objects');
    const index = await this.getIndex(method);
    if (!index.detect) throw new InputError(`The method ${method} cannot detect objects in a scene`);
    return index.detect(scene, options);
  }

  /** Finds objects near their predicted poses, by the default method. */
  async follow(scene: Source, predictions: PosePrediction[], job: Job): Promise<(Sighting | null)[]> {
    if (predictions.length === 0) return [];
    const method = getDefaultMethod('objects');
    const index = await this.getIndex(method);
    if (!index.follow) throw new InputError(`The method ${method} cannot track objects`);
    return index.follow(scene, predictions, job);
  }

  /** `matches` and the gallery may be empty. A match that has an `alignment` is explained at that pose. */
  async explain(query: Capture, matches: Match[], options: MethodOptions<MethodName>): Promise<Explanation> {
    const index = await this.getIndex(options.method);
    if (!index.explain) throw new InputError(`The method ${options.method} cannot explain its matches`);
    await loadSources([query, ...matches.map(({ view }) => view)]);
    return index.explain(query, matches, options);
  }

  /** Calls `visit` with each capture's distances to the gallery's views, as the gallery map draws them. */
  async computeViewDistances(
    captures: readonly View[],
    options: MethodOptions<MethodName>,
    visit: DistanceVisitor,
  ): Promise<void> {
    const index = await this.getIndex(options.method);
    await loadViews(this.gallery, options);
    if (index.computeViewDistances) return index.computeViewDistances(captures, options, visit);
    await index.evaluate(captures, { ...options, methods: [options.method], leaveOneOut: false }, (_, capture, row) =>
      visit(capture, Float32Array.from(row)),
    );
  }

  /** Releases the GPU buffers of all indexes. The next call uploads them again. */
  release(): void {
    for (const index of this.indexes.values()) index.release?.();
  }
}
