import { createVec3, type Vec3 } from '../../data/cloud';
import { applyOrigins, composePoses, invertPose, type Pose } from '../../data/pose';
import { getOrigin } from '../../data/source';
import type { View } from '../../data/view';
import type { Scope } from '../../gpu/scope';
import type { Plane } from '../../preprocessing/supports';
import type { RangeImage, ScanKind, UploadedScan } from '../../verification/range-image';
import { computeLogOdds, type Model } from '../../verification/score';
import { searchPoses } from '../../verification/search';
import { type Measurement, uploadTemplates } from '../../verification/stages';
import { sweepPoses } from '../../verification/sweep';
import type { Template } from '../../verification/template';
import { computeTerms, type Terms } from '../../verification/terms';
import { MODELS } from '../../verification/weights';
import { measureSupport } from './support';
import { getTemplates, renderScan } from './templates';

/** Less surface than this fits nearly anything: as a share, in points, and for each point that only a colour supports. */
const MIN_CONFIRMED = { share: 0.08, count: 8, ratio: 0.4 };
const MAX_SWEPT_TEMPLATES = 4;

/** One view at one pose in a scan, with the evidence for it. */
export interface Hypothesis extends Measurement {
  view: View;
  template: Template;
  image: RangeImage;
  /** Of the scan. */
  origin: Vec3;
  /** Takes the template into the scan's `positions`. */
  templatePose: Pose;
  /** Takes the view's own coordinates into the scan's own. */
  viewPose: Pose;
  /** The view's centroid, in the scan's own coordinates. */
  centre: Vec3;
  terms: Terms;
  model: Model;
  /** That the name is right. */
  logOdds: number;
}

export interface SearchTask {
  scan: UploadedScan;
  kind: ScanKind;
  /** They must have templates. */
  views: View[];
  /** Of a scene, relative to its origin. */
  planes?: Plane[];
  /** The ranker's score for the view's object, in the segment of this label. */
  getNoveltyScore(view: View, label: number): number | undefined;
}

/** Searches a scan for some views, in one wait. The best hypothesis comes first. `templates` lives as long as `scope`. */
export async function findHypotheses(
  scope: Scope,
  { scan, kind, views, planes = [], getNoveltyScore }: SearchTask,
): Promise<{ hypotheses: Hypothesis[]; templates: GPUBuffer }> {
  const entries = views.flatMap((view) => getTemplates(view).map((template) => ({ view, template })));
  const list = uploadTemplates(
    scope,
    entries.map(({ template }) => template),
  );
  const images = entries.length > 0 ? renderScan(scope, scan, kind) : [];
  const found = await Promise.all(images.map((image) => searchPoses(scope, image, list)));
  const hypotheses = images.flatMap((image, i) =>
    found[i].flatMap((measurement): Hypothesis | [] => {
      const { view, template } = entries[measurement.templateIndex];
      if (!isConfirmed(measurement, template)) return [];
      const subject = { view, template, image, origin: getOrigin(scan.source) };
      const poses = expressPose(measurement.pose, subject);
      const terms = computeTerms(measurement, {
        kind,
        template,
        noveltyScore: getNoveltyScore(view, measurement.label),
        support: measureSupport(template, poses.templatePose, planes),
      });
      const model = MODELS[kind][image.hasColor && template.hasColor ? 'color' : 'shape'];
      return Object.assign(measurement, subject, poses, { terms, model, logOdds: computeLogOdds(terms, model) });
    }),
  );
  return { hypotheses: hypotheses.sort((a, b) => b.logOdds - a.logOdds), templates: list.templates };
}

/**
 * For each thing, further poses of the views of its hypotheses, which come best first. They keep the odds of the name, and
 * have the measures that tell poses apart. It takes one wait.
 */
export async function sweepHypotheses(scope: Scope, things: Hypothesis[][]): Promise<Hypothesis[][]> {
  const groups = things.flatMap((hypotheses, thing) => {
    const byTemplate = Map.groupBy(
      hypotheses.filter(({ image }) => image === hypotheses[0].image),
      ({ template }) => template,
    );
    return [...byTemplate.values()].slice(0, MAX_SWEPT_TEMPLATES).map((starts) => ({ thing, starts }));
  });
  const swept = things.map((): Hypothesis[] => []);
  // All things of an image share their dispatches, since a few poses alone leave a GPU idle.
  const sweepImage = async ([image, own]: [RangeImage, typeof groups]): Promise<void> => {
    const tasks = own.map(({ starts }) => ({ template: starts[0].template, poses: starts.map(({ pose }) => pose) }));
    for (const measurement of await sweepPoses(scope, image, tasks)) {
      const { thing, starts } = own[measurement.templateIndex];
      const [start] = starts;
      if (isConfirmed(measurement, start.template))
        swept[thing].push({ ...start, ...measurement, ...expressPose(measurement.pose, start), label: start.label });
    }
  };
  await Promise.all(
    Array.from(
      Map.groupBy(groups, ({ starts }) => starts[0].image),
      sweepImage,
    ),
  );
  return swept;
}

function isConfirmed({ confirmed, presumed }: Measurement, { pointCount }: Template): boolean {
  return confirmed >= Math.max(MIN_CONFIRMED.share, MIN_CONFIRMED.count / pointCount, MIN_CONFIRMED.ratio * presumed);
}

function expressPose(
  pose: Pose,
  { view, template, image, origin }: Pick<Hypothesis, 'view' | 'template' | 'image' | 'origin'>,
): Pick<Hypothesis, 'templatePose' | 'viewPose' | 'centre'> {
  const templatePose = composePoses(invertPose(image.camera.pose), pose);
  const viewPose = applyOrigins(composePoses(templatePose, template.pose), getOrigin(view.source), origin);
  return { templatePose, viewPose, centre: createVec3((axis) => templatePose[4 * axis + 3] + origin[axis]) };
}
