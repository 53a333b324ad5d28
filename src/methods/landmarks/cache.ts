import type { Capture } from '../../data/view';
import { loadDescriptions, loadSources } from '../../data/view-loader';
import { downsampleFrames } from '../../features/landmarks/downsample';
import {
  allocateLandmarkSlots,
  describeLandmarks,
  detectLandmarks,
  type LandmarkDetection,
  type LandmarkSlots,
  readLandmarks,
  type SurfOrientation,
  writeLandmarks,
} from '../../features/landmarks/landmarks';
import { allocateSurfaceSlots, describeSurfaces, readSurface, writeSurface } from '../../features/landmarks/surfaces';
import { loadImages } from '../../geometry/images';
import type { Scope } from '../../gpu/scope';
import { hasDescription, readDescription, writeDescription } from '../codec';
import { getFrame } from '../frames';
import { getLandmarks, LANDMARK_CODECS, SURFACE_CODEC } from './describe';
import { SlotTable } from './slot-table';

/** 39 MB of landmarks, and 10 MB of surfaces. */
const MAX_SLOTS = 64;
const QUERY_SLOTS = 8;

export interface FeatureRequest {
  capture: Capture;
  kind: SurfOrientation | 'surface';
}

/** What the stages of one GPU run share. */
export interface RunContext {
  scope: Scope;
  cache: FeatureCache;
  /** Of the query that this run has uploaded. Its features are never read back, so its capture must not outlive the run. */
  detections: Map<Capture, LandmarkDetection>;
}

/** Keeps the landmarks and surfaces of the most recently used frames on the GPU. */
export class FeatureCache {
  readonly landmarks: LandmarkSlots;
  readonly surfaces: GPUBuffer;
  /** The landmarks of so many pairs of frames can be loaded at once. */
  readonly maxPairCount: number;
  private readonly tables: Record<FeatureRequest['kind'], SlotTable>;

  constructor(scope: Scope, viewCount: number) {
    const [landmarkTable, surfaceTable] = [2 * viewCount, viewCount].map(
      (count) => new SlotTable(Math.min(MAX_SLOTS, count + QUERY_SLOTS)),
    );
    this.landmarks = allocateLandmarkSlots(scope, landmarkTable.slotCount);
    this.surfaces = allocateSurfaceSlots(scope, surfaceTable.slotCount);
    this.maxPairCount = landmarkTable.slotCount / 2;
    this.tables = { upright: landmarkTable, turned: landmarkTable, surface: surfaceTable };
  }

  /**
   * Puts each requested feature into a slot without a wait. One that is neither resident nor stored is computed, and
   * `storeComputed` reads it into its capture.
   */
  async load(
    { scope, detections }: Omit<RunContext, 'cache'>,
    requests: FeatureRequest[],
  ): Promise<{ slots: number[]; storeComputed(): Promise<unknown> }> {
    const missing = requests.filter(({ capture, kind }) => this.tables[kind].find(capture, kind) === undefined);
    for (const [kind, group] of Map.groupBy(missing, ({ kind }) => kind)) {
      const captures = group.map(({ capture }) => capture);
      await loadDescriptions(captures, getCodec(kind).keys);
      await loadSources(captures.filter((capture) => !hasDescription(capture, getCodec(kind))));
    }
    const computed: (FeatureRequest & { slot: number; register(): void })[] = [];
    const getSlot = async (request: FeatureRequest): Promise<number> => {
      const { capture, kind } = request;
      const resident =
        this.tables[kind].find(capture, kind) ??
        computed.find((other) => other.capture === capture && other.kind === kind)?.slot;
      if (resident !== undefined) return resident;
      const { slot, register } = this.tables[kind].allocate(capture, kind);
      const detection = detections.get(capture);
      if (hasDescription(capture, getCodec(kind))) {
        this.upload(scope, request, slot);
        register();
      } else if (detection) {
        this.compute(scope, request, slot, detection);
        register();
      } else {
        // A run may fail before this is computed, so the slot is registered only once it has been read.
        computed.push({ ...request, slot, register });
        await scope.runNested((inner) => this.compute(inner, request, slot));
      }
      return slot;
    };
    const store = async ({ capture, kind, slot, register }: (typeof computed)[number]): Promise<void> => {
      if (kind === 'surface') writeDescription(capture, SURFACE_CODEC, await readSurface(scope, this.surfaces, slot));
      else writeDescription(capture, LANDMARK_CODECS[kind], await readLandmarks(scope, this.landmarks, slot));
      register();
    };
    return { slots: await Array.fromAsync(requests, getSlot), storeComputed: () => Promise.all(computed.map(store)) };
  }

  private upload(scope: Scope, { capture, kind }: FeatureRequest, slot: number): void {
    if (kind === 'surface') writeSurface(scope, this.surfaces, slot, readDescription(capture, SURFACE_CODEC));
    else writeLandmarks(scope, this.landmarks, slot, getLandmarks(capture, kind));
  }

  private compute(scope: Scope, { capture, kind }: FeatureRequest, slot: number, detection?: LandmarkDetection): void {
    const load = () => loadImages(scope, [getFrame(capture)]);
    if (kind === 'surface')
      describeSurfaces(scope, detection ?? downsampleFrames(scope, load()), this.surfaces, [slot]);
    else describeLandmarks(scope, detection ?? detectLandmarks(scope, load()), kind, this.landmarks, [slot]);
  }
}

function getCodec(kind: FeatureRequest['kind']): { keys: string[] } {
  return kind === 'surface' ? SURFACE_CODEC : LANDMARK_CODECS[kind];
}
