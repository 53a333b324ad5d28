import CRC32 from 'crc-32';
import { createVec3 } from '../../data/cloud';
import type { LearnedData } from '../../data/gallery';
import { packByCount, range, viewAsBytes } from '../../data/lists';
import { applyOrigins, composePoses, createTranslation, invertPose, type Pose } from '../../data/pose';
import { getOrigin } from '../../data/source';
import type { View } from '../../data/view';
import type { Scope } from '../../gpu/scope';
import { measureObject } from '../../preprocessing/extents';
import { toProbability } from '../../verification/score';
import { getGlobalAppearance } from './describe';
import { findHypotheses, sweepHypotheses } from './hypotheses';
import type { Model } from './model';
import { assessPose, choosePose } from './pose-confidence';
import { ensureTemplates, uploadScans } from './templates';

const KEY_PREFIX = 'patches frames';
/** Raise it when registration changes, so that galleries register their views again. */
const REVISION = 1;
/** Each view is aligned with this many earlier ones. */
const PARTNER_COUNT = 3;
const BATCH_VIEW_COUNT = 32;
/** The views are known to show one object, so their patches count as much as a typical match's. */
const SAME_OBJECT_NOVELTY = -0.7;
/** The small errors of a long chain add up. */
const STEP_CONFIDENCE = 0.97;
/** For each view: the confidence, then the pose. */
const ROW_LENGTH = 17;

/** An object's frame in one of its views. */
export interface ObjectFrame {
  /** Takes the object's frame into the view's own coordinates. */
  pose: Pose;
  /** That the chain of alignments which led to it is right. */
  confidence: number;
}

/** `pose` takes the coordinates of view `from` into those of view `to`. */
interface Edge extends ObjectFrame {
  from: number;
  to: number;
  weight: number;
}

/** Gives all views of an object one frame, by aligning them with each other. The results are kept in `learned`. */
export class ObjectFrames {
  private readonly keys: Map<Model, string>;

  constructor(
    models: Model[],
    private readonly learned: LearnedData,
  ) {
    this.keys = new Map(models.map((model) => [model, `${KEY_PREFIX} ${computeDigest(model.views)}`]));
    const current = new Set(this.keys.values());
    for (const key of Object.keys(learned)) if (key.startsWith(KEY_PREFIX) && !current.has(key)) delete learned[key];
  }

  /** If their templates are made, small objects take two waits, which they share with reads requested meanwhile. */
  async register(scope: Scope, models: Model[]): Promise<void> {
    const pending = [...new Set(models)].filter((model) => !((this.keys.get(model) as string) in this.learned));
    await ensureTemplates(
      scope,
      pending.flatMap(({ views }) => views),
    );
    await Promise.all(
      pending.map(async (model) => {
        const frames = propagateFrames(model.views, await alignViews(scope, model.views));
        const rows = frames.flatMap((frame, v) => {
          if (!frame) return Array(ROW_LENGTH).fill(0);
          // Relative to the view's origin, since the values are stored in float32.
          const shift = createVec3((axis) => -getOrigin(model.views[v].source)[axis]);
          return [frame.confidence, ...applyOrigins(frame.pose, [0, 0, 0], shift)];
        });
        this.learned[this.keys.get(model) as string] = Float32Array.from(rows);
      }),
    );
  }

  /** Undefined for a view that could not be registered. Call `register` first. */
  get(model: Model, view: View): ObjectFrame | undefined {
    if (view.objectPose) return { pose: view.objectPose, confidence: 1 };
    const start = ROW_LENGTH * model.views.indexOf(view);
    const [confidence, ...pose] = this.learned[this.keys.get(model) as string].subarray(start, start + ROW_LENGTH);
    return confidence > 0 ? { pose: applyOrigins(pose, [0, 0, 0], getOrigin(view.source)), confidence } : undefined;
  }
}

function computeDigest(views: View[]): string {
  const digests = [REVISION, ~REVISION].map((seed, half) =>
    views.reduce((digest, view) => {
      const { pairs, colors } = getGlobalAppearance(view);
      const placement = Float64Array.of(...getOrigin(view.source), ...(view.objectPose ?? []));
      return CRC32.buf(viewAsBytes(half ? pairs : colors), CRC32.buf(viewAsBytes(placement), digest));
    }, seed),
  );
  return viewAsBytes(Int32Array.from(digests)).toHex();
}

async function alignViews(scope: Scope, views: View[]): Promise<Edge[]> {
  if (views.every(({ objectPose }) => objectPose)) return [];
  const alignBatch = (inner: Scope, batch: number[]): Promise<Edge[][]> => {
    const scans = uploadScans(
      inner,
      batch.map((v) => views[v].source),
    );
    return Promise.all(
      batch.map(async (to, i) => {
        const task = { scan: scans[i], views: choosePartners(views, to), getNoveltyScore: () => SAME_OBJECT_NOVELTY };
        const { hypotheses } = await findHypotheses(inner, { ...task, kind: 'cutOut' });
        const groups = [...Map.groupBy(hypotheses, ({ view }) => view).values()].filter(
          ([{ logOdds }]) => logOdds >= 0,
        );
        const sweeps = await sweepHypotheses(inner, groups);
        return sweeps
          .filter(({ length }) => length > 0)
          .map((swept) => {
            const best = choosePose(swept);
            const candidates = swept.map((hypothesis) => ({ hypothesis, pose: hypothesis.viewPose }));
            const { confidence } = assessPose(candidates[swept.indexOf(best)], candidates);
            const weight = confidence * toProbability(best.logOdds);
            return { from: views.indexOf(best.view), to, pose: best.viewPose, confidence, weight };
          });
      }),
    );
  };
  const batches = packByCount(range(views.length).slice(1), BATCH_VIEW_COUNT);
  return (await Array.fromAsync(batches, (batch) => scope.runNested((inner) => alignBatch(inner, batch)))).flat(2);
}

/** The previous view, which in a sequence overlaps most, and the earlier ones of the most similar histograms. */
function choosePartners(views: View[], index: number): View[] {
  const own = getGlobalAppearance(views[index]);
  const distances = views.slice(0, index).map((view, v) => {
    const { pairs, colors } = getGlobalAppearance(view);
    const compare = (a: Float32Array, b: Float32Array): number =>
      a.reduce((total, x, i) => total + Math.abs(x - b[i]), 0);
    return v === index - 1 ? -1 : compare(own.pairs, pairs) + compare(own.colors, colors);
  });
  return range(index)
    .sort((a, b) => distances[a] - distances[b])
    .slice(0, PARTNER_COUNT)
    .map((v) => views[v]);
}

/** Spreads the frame along the most reliable paths, from the views that state it, or else from the first. */
function propagateFrames(views: View[], edges: Edge[]): (ObjectFrame | undefined)[] {
  const frames = views.map(({ objectPose }) => objectPose && { pose: objectPose, confidence: 1, weight: 1 });
  if (!frames.some(Boolean)) frames[0] = { pose: createDefaultFrame(views[0]), confidence: 1, weight: 1 };
  const directed = edges.flatMap((edge) => [
    edge,
    { ...edge, from: edge.to, to: edge.from, pose: invertPose(edge.pose) },
  ]);
  for (;;) {
    const [best] = directed
      .flatMap((edge) => {
        const known = frames[edge.from];
        return known && !frames[edge.to] ? { edge, known, weight: known.weight * edge.weight } : [];
      })
      .sort((a, b) => b.weight - a.weight);
    if (!best) return frames;
    const { edge, known, weight } = best;
    const confidence = known.confidence * edge.confidence * STEP_CONFIDENCE;
    frames[edge.to] = { pose: composePoses(edge.pose, known.pose), confidence: Math.max(1e-6, confidence), weight };
  }
}

/** The view's own axes, at the centre of its box. */
function createDefaultFrame(view: View): Pose {
  return createTranslation(measureObject({ source: view.source }).box.center);
}
