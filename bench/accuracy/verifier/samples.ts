// Collects the verifier's hypotheses on the labelled sets, each with whether its name is right.

import { createVec3 } from '../../../src/data/cloud';
import { projectRay } from '../../../src/data/frame';
import { computeSquaredDistance } from '../../../src/data/framing';
import type { Source } from '../../../src/data/source';
import type { View } from '../../../src/data/view';
import { convertToClouds } from '../../../src/geometry/batch';
import type { Gpu } from '../../../src/gpu/gpu';
import { createGalleryIndex } from '../../../src/methods/patches/gallery-index';
import { findHypotheses, type Hypothesis } from '../../../src/methods/patches/hypotheses';
import { rankCaptures } from '../../../src/methods/patches/rank-captures';
import { createSearchTask } from '../../../src/methods/patches/recognize';
import { planSearch } from '../../../src/methods/patches/scenes/plan';
import { ensureTemplates } from '../../../src/methods/patches/templates';
import { loadViews, readEntries } from '../../data';
import { type Row, readRowFrame, readRows } from '../library';

/** In metres, between the centroids of a view and of a thing, which may show other sides. */
const NEAR = { right: 0.08, unscored: 0.13 };

export interface Sample extends Hypothesis {
  /** The index of the true thing that it names, or −1. */
  truth: number;
  /** It lies on something whose name is not known. */
  isUnscored: boolean;
}

/** One scan's hypotheses, and how many enrolled things it holds. */
export interface Trial {
  source: string;
  samples: Sample[];
  presentCount: number;
}

/** `source` is `tabletop`, a set of `teach`, or `rooms`, which is searched for the objects of `teach`. */
export async function collectSceneTrials(gpu: Gpu, source: string, useColor: boolean, step = 1): Promise<Trial[]> {
  const directory = ['tabletop', 'rooms'].includes(source) ? source : `teach/${source}`;
  const tables = {
    tabletop: ['tabletop/objects'],
    rooms: ['washington', 'shelf', 'household', 'elsewhere'].map((set) => `teach/${set}/teach`),
  }[source];
  const views = (
    await Array.fromAsync(tables ?? [`${directory}/teach`], (table) => readViews(gpu, table, useColor))
  ).flat();
  const index = await createGalleryIndex(
    gpu,
    views.filter(({ split }) => split !== 'query'),
    {},
    {},
  );
  const rows = readRows(`${directory}/${{ tabletop: 'scenes', rooms: 'frames' }[source] ?? 'sightings'}.csv`);
  const frames = [...Map.groupBy(rows, ({ color }) => color).values()].filter((_, i) => i % step === 0);
  return Array.fromAsync(frames, async (things) => {
    const frame = await readRowFrame(directory, things[0]);
    const { hypotheses } = await gpu.run(async (scope) => {
      const { task } = await planSearch(scope, frame, index);
      await ensureTemplates(scope, task.views);
      return findHypotheses(scope, task);
    });
    const samples = hypotheses.map((hypothesis) => {
      const { centre, view } = hypothesis;
      const [u, v] = projectRay(frame.camera, centre[0] / centre[2], centre[1] / centre[2]);
      const isAt = (row: Row, distance: number): boolean =>
        row.z
          ? computeSquaredDistance(
              centre,
              createVec3((axis) => +row['xyz'[axis]]),
            ) <
            distance ** 2
          : +row.x0 <= u && u <= +row.x1 && +row.y0 <= v && v <= +row.y1;
      const truth = things.findIndex((row) => row.object === view.object && isAt(row, NEAR.right));
      const isUnscored = things.some((row) => ['?', view.object].includes(row.object) && isAt(row, NEAR.unscored));
      return { ...hypothesis, truth, isUnscored };
    });
    return { source, samples, presentCount: things.filter(({ object }) => object && object !== '?').length };
  });
}

/** Each query meets the objects that would be verified if its own were enrolled, and if it were not. */
export async function collectCutOutTrials(gpu: Gpu, source: string, useColor: boolean): Promise<Trial[]> {
  const views = await readViews(gpu, `${source}/${source === 'turntable' ? 'with-unknown' : 'objects'}`, useColor);
  const { gallery = [], query = [] } = Object.groupBy(views, ({ split }) => split ?? 'gallery');
  const { ranker } = await createGalleryIndex(gpu, gallery, {}, {});
  return Array.fromAsync(query, (view) =>
    gpu.run(async (scope) => {
      const [ranked] = await rankCaptures(scope, [view], ranker, { useColor });
      const others = ranked.candidates.filter(({ views }) => views[0].object !== view.object);
      const tasks = [ranked, { ...ranked, candidates: others }].map(createSearchTask);
      const searched = [...new Set(tasks.flatMap((task) => task.views))];
      await ensureTemplates(scope, searched);
      const getNoveltyScore = (own: View): number | undefined =>
        ranked.candidates.find(({ views }) => views.includes(own))?.noveltyScore;
      const { hypotheses } = await findHypotheses(scope, { ...tasks[0], views: searched, getNoveltyScore });
      const samples = hypotheses.map((h) => ({
        ...h,
        truth: h.view.object === view.object ? 0 : -1,
        isUnscored: false,
      }));
      return { source, samples, presentCount: Number(others.length < ranked.candidates.length) };
    }),
  );
}

async function readViews(gpu: Gpu, table: string, useColor: boolean): Promise<(View & { split?: string })[]> {
  const removeColor = async (source: Source): Promise<Source> => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [source]));
    return { ...cloud, colors: null };
  };
  return Array.fromAsync(await loadViews(await readEntries('', table)), async (view) => ({
    ...view,
    split: view.entry.split,
    source: useColor ? view.source : await removeColor(view.source),
  }));
}
