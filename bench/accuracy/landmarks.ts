import { compareNames, sortIndicesByDistance } from '../../src/data/lists';
import type { View } from '../../src/data/view';
import type { Gpu } from '../../src/gpu/gpu';
import { getFrame } from '../../src/methods/frames';
import { AppearanceIndex } from '../../src/methods/landmarks/appearance';
import { LandmarkMatcher } from '../../src/methods/landmarks/matcher';
import { scoreAppearance } from '../../src/methods/landmarks/scores';
import type { SearchResult } from '../../src/methods/landmarks/search';
import { loadFrames } from './places';
import { percent, printTable, requireAtLeast } from './tables';

const SETS = ['walkthroughs', 'rooms'];
const REQUIRED = { rate: 88, relit: 75, answered: 70, precision: 95 };

/** What other light makes of a colour byte, at some share of the way across the image. */
type Lighting = (value: number, channel: number, across: number) => number;

const LIGHTINGS: Record<string, Lighting> = {
  darkened: (value, channel) => value * [0.5, 0.4, 0.3][channel],
  'lit from one side': (value, channel, across) => value * (0.3 + 0.9 * across) * [0.8, 0.9, 1][channel],
  'another tone curve': (value) => 255 * (value / 255) ** 1.5,
};

/** Leave-one-out recognition rates, as each component is added. */
export async function measureLandmarks(gpu: Gpu): Promise<void> {
  const table: (string | number)[][] = [['rate %', 'landmarks', '+ dense colours', '+ histogram', '+ geometry']];
  for (const set of SETS) {
    const frames = await loadFrames(set);
    const learned = {};
    const rate = await measureRate(new LandmarkMatcher(gpu, frames, learned), frames);
    const index = await AppearanceIndex.create(gpu, frames, learned, {});
    const similarities = await gpu.run((scope) => index.compare(scope, frames));
    index.release();
    const none = new Float32Array(frames.length);
    const partRates = [{ denseColors: none, histograms: none }, { histograms: none }, {}].map((without) =>
      percent(
        similarities.map((similarity, q) => {
          const distances = scoreAppearance({ ...similarity, ...without }).map((score, v) =>
            v === q ? Infinity : -score,
          );
          return isCorrect(frames, q, distances);
        }),
      ),
    );
    table.push([set, ...partRates, rate]);
    if (set === 'rooms') requireAtLeast(REQUIRED.rate, rate);
  }
  printTable(table);
}

/** Verdicts on every frame, with every third place left out of the gallery. */
export async function measureUnknownPlaces(gpu: Gpu): Promise<void> {
  const table: (string | number)[][] = [['called known %', 'of enrolled places', 'of other places', 'and are right']];
  for (const set of SETS) {
    const frames = await loadFrames(set);
    const names = [...new Set(frames.map(({ object }) => object))].sort(compareNames);
    const gallery = frames.filter(({ object }) => names.indexOf(object) % 3 !== 2);
    const others = frames.filter((frame) => !gallery.includes(frame));
    const matcher = new LandmarkMatcher(gpu, gallery, {});
    const [enrolled, unenrolled] = [await matcher.search(gallery, {}, true), await matcher.search(others, {})];
    const isKnown = ({ verdict }: SearchResult): boolean => Boolean(verdict?.known);
    const answered = percent(enrolled.map(isKnown));
    const precision = percent([
      ...enrolled.flatMap((result, q) => (isKnown(result) ? isCorrect(gallery, q, result.distances) : [])),
      ...unenrolled.filter(isKnown).map(() => false),
    ]);
    table.push([set, answered, percent(unenrolled.map(isKnown)), precision]);
    if (set !== 'rooms') continue;
    requireAtLeast(REQUIRED.answered, answered);
    requireAtLeast(REQUIRED.precision, precision);
  }
  printTable(table);
}

/** Relit queries against the gallery as it was shot. None is compared with its original. */
export async function measureRelighting(gpu: Gpu): Promise<void> {
  const rooms = await loadFrames('rooms');
  const matcher = new LandmarkMatcher(gpu, rooms, {});
  const table: (string | number)[][] = [['rooms', 'rate %']];
  for (const [title, lighting] of Object.entries(LIGHTINGS)) {
    const queries = rooms.map((view) => relightView(view, lighting));
    const rate = await measureRate(matcher, rooms, queries);
    table.push([title, rate]);
    requireAtLeast(REQUIRED.relit, rate);
  }
  printTable(table);
}

async function measureRate(matcher: LandmarkMatcher, gallery: View[], queries = gallery): Promise<number> {
  return percent((await matcher.search(queries, {}, true)).map(({ distances }, q) => isCorrect(gallery, q, distances)));
}

function isCorrect(gallery: View[], query: number, distances: Float32Array | Float64Array): boolean {
  return gallery[sortIndicesByDistance(distances)[0]]?.object === gallery[query].object;
}

function relightView(view: View, lighting: Lighting): View {
  const frame = getFrame(view);
  const colors = frame.colors.map((value, i) =>
    Math.min(255, Math.round(lighting(value, i % 3, ((i / 3) % frame.width) / frame.width))),
  );
  return { ...view, source: { ...frame, colors }, descriptions: {} };
}
