import { projectRay } from '../../src/data/frame';
import { sum } from '../../src/data/lists';
import type { Engine, Gallery } from '../../src/index';
import { takeEveryNth } from '../data';
import { createGallery, type Row, readRowFrame, readRows, readScans } from './library';
import { checkRequirements, percent, printTable } from './tables';

const SETS = ['washington', 'shelf', 'household', 'elsewhere'];
/** The lower bound of each band of confidence. */
const CONFIDENCE_BANDS = [0.5, 0.7, 0.8, 0.9, 0.97];
/** The label of a box in which names are not scored. */
const IGNORED = '?';

interface Outcome {
  set: string;
  frame: string;
  object: string;
  confidence: number;
  pixel: number[];
  isRight: boolean;
}

/** Each set's objects are taught in a few frames, and detected in others. */
export async function measureTeach(engine: Engine, sets = SETS): Promise<void> {
  const outcomes: Outcome[] = [];
  const presentCounts: number[] = [];
  for (const set of sets) {
    const sightings = readRows(`teach/${set}/sightings.csv`);
    presentCounts.push(sightings.filter(({ object }) => object && object !== IGNORED).length);
    outcomes.push(...(await scoreSightings(engine, set, sightings)));
  }
  const summarize = (title: string, named: Outcome[], present: number): [string, ...string[], number, number] => {
    const right = named.filter(({ isRight }) => isRight).length;
    const counts = [right, named.length - right, present].map(String);
    return [title, ...counts, (100 * right) / named.length, (100 * right) / present];
  };
  const bySet = Map.groupBy(outcomes, ({ set }) => set);
  const total = summarize('all', outcomes, sum(presentCounts));
  const [precision, recall] = total.slice(-2) as number[];
  printWrongNames(outcomes.filter(({ isRight }) => !isRight));
  printTable([
    ['teach', 'right', 'wrong', 'present', 'names right %', 'things found %'],
    ...sets.map((set, i) => summarize(set, bySet.get(set) ?? [], presentCounts[i])),
    total,
  ]);
  const byBand = Map.groupBy(outcomes, ({ confidence }) => CONFIDENCE_BANDS.findLast((bound) => confidence >= bound));
  printTable([
    ['confidence', 'names', 'right %'],
    ...CONFIDENCE_BANDS.map((bound, i) => {
      const results = (byBand.get(bound) ?? []).map(({ isRight }) => isRight);
      return [`${bound} to ${CONFIDENCE_BANDS[i + 1] ?? 1}`, String(results.length), percent(results)];
    }),
  ]);
  checkRequirements([
    ['teach: names right', precision, '≥', 95],
    ['teach: things found', recall, '≥', 70],
  ]);
}

/** One gallery holds the objects of all the sets. Every `step`th frame of `rooms` is searched, and holds none. */
export async function measureBackground(engine: Engine, step: number): Promise<void> {
  const scans = await Array.fromAsync(SETS, (set) => readScans(engine, `teach/${set}/teach.csv`));
  const gallery = await createGallery(engine, scans.flat());
  const outcomes = await Array.fromAsync(takeEveryNth(readRows('rooms/frames.csv'), step), async (row) =>
    detectNames(gallery, 'rooms', row),
  );
  await gallery.close();
  printWrongNames(outcomes.flat());
  const rate = percent(outcomes.map((named) => named.length > 0));
  checkRequirements([[`${outcomes.length} frames of rooms: any object named`, rate, '≤', 1]]);
}

/** A name is right if its centroid projects into a box of that object that no more confident name has claimed. */
async function scoreSightings(engine: Engine, set: string, sightings: Row[]): Promise<Outcome[]> {
  const gallery = await createGallery(engine, await readScans(engine, `teach/${set}/teach.csv`));
  const outcomes: Outcome[] = [];
  for (const boxes of Map.groupBy(sightings, ({ color }) => color).values()) {
    const unclaimed = new Set(boxes);
    for (const outcome of await detectNames(gallery, `teach/${set}`, boxes[0])) {
      const [x, y] = outcome.pixel;
      const containing = [...unclaimed].filter(({ x0, y0, x1, y1 }) => +x0 <= x && x <= +x1 && +y0 <= y && y <= +y1);
      const box = containing.find(({ object }) => object === outcome.object);
      if (box) unclaimed.delete(box);
      if (box || !containing.some(({ object }) => object === IGNORED))
        outcomes.push({ ...outcome, set, isRight: box !== undefined });
    }
  }
  await gallery.close();
  return outcomes;
}

/** The named things of a frame, the most confident first. */
async function detectNames(gallery: Gallery, set: string, row: Row): Promise<Outcome[]> {
  const frame = await readRowFrame(set, row);
  return (await gallery.detect(frame)).objects
    .flatMap(({ object, confidence, centroid: [x, y, z] }) => {
      const pixel = projectRay(frame.camera, x / z, y / z);
      return object === null
        ? []
        : { set, frame: row.color, object, confidence: confidence ?? 0, pixel, isRight: false };
    })
    .sort((a, b) => b.confidence - a.confidence);
}

function printWrongNames(outcomes: Outcome[]): void {
  if (outcomes.length === 0) return;
  printTable([
    ['wrong name', 'confidence %', 'frame', 'pixel'],
    ...outcomes.map(({ object, confidence, set, frame, pixel }) => {
      return [object, 100 * confidence, `${set}/${frame}`, pixel.map(Math.round).join()];
    }),
  ]);
}
