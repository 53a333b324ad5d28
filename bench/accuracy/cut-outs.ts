import type { Engine, ScanHandle } from '../../src/index';
import { takeEveryNth } from '../data';
import { createGallery, printProblem, readSplits } from './library';
import { checkRequirements, percent, type Requirement } from './tables';

const REQUIRED_ACCURACY: Record<string, number> = { hots: 84, willow: 97, turntable: 94, tabletop: 94 };

interface Outcome {
  /** The gallery holds the query's object. */
  isEnrolled: boolean;
  isAccepted: boolean;
  /** The first match is the query's object. */
  isRight: boolean;
}

interface OpenSetProtocol {
  title: string;
  table: string;
  /** The objects of each gallery, given all the names in order. */
  selectGalleries(objects: string[]): string[][];
  /** In percent, of the enrolled objects' queries. */
  minNamedRightly: number;
  /** In percent, of the other queries. */
  maxStrangersNamed: number;
}

const OPEN_SET_PROTOCOLS: Record<string, OpenSetProtocol> = {
  tabletop: {
    title: 'one tabletop object',
    table: 'tabletop/objects.csv',
    selectGalleries: (objects) => objects.map((object) => [object]),
    minNamedRightly: 80,
    maxStrangersNamed: 1,
  },
  hots: {
    title: 'every second hots object',
    table: 'hots/objects.csv',
    selectGalleries: (objects) => [takeEveryNth(objects, 2)],
    minNamedRightly: 70,
    maxStrangersNamed: 6,
  },
};

/** Object accuracy: the first match is right, whatever the verdict. */
export async function measureCutOuts(engine: Engine, sets = Object.keys(REQUIRED_ACCURACY)): Promise<void> {
  const requirements = await Array.fromAsync(sets, async (set): Promise<Requirement> => {
    const [views, queries] = await readSplits(engine, `${set}/objects.csv`);
    const outcomes = await recognizeQueries(engine, views, queries);
    return [`${set}: object accuracy`, percent(outcomes.map(({ isRight }) => isRight)), '≥', REQUIRED_ACCURACY[set]];
  });
  checkRequirements(requirements);
}

/** Verdicts, on queries of enrolled objects and of others. */
export async function measureStrangers(engine: Engine, sets = ['tabletop', 'hots', 'turntable']): Promise<void> {
  const requirements = await Array.fromAsync(sets, (set) =>
    set === 'turntable' ? scoreTurntable(engine) : scoreProtocol(engine, OPEN_SET_PROTOCOLS[set]),
  );
  checkRequirements(requirements.flat());
}

async function scoreProtocol(engine: Engine, protocol: OpenSetProtocol): Promise<Requirement[]> {
  const [views, queries] = await readSplits(engine, protocol.table);
  const galleries = protocol.selectGalleries([...new Set(views.map(({ object }) => object))].sort());
  const outcomes = await Array.fromAsync(galleries, (objects) => {
    const enrolled = views.filter(({ object }) => objects.includes(object));
    return recognizeQueries(engine, enrolled, queries);
  });
  const [own, strangers] = partitionByEnrolment(outcomes.flat());
  const strangersNamed = percent(strangers.map(({ isAccepted }) => isAccepted));
  const namedRightly = percent(own.map(({ isAccepted, isRight }) => isAccepted && isRight));
  return [
    [`${protocol.title}: strangers named`, strangersNamed, '≤', protocol.maxStrangersNamed],
    [`${protocol.title}: own queries named rightly`, namedRightly, '≥', protocol.minNamedRightly],
  ];
}

async function scoreTurntable(engine: Engine): Promise<Requirement[]> {
  const [views, queries] = await readSplits(engine, 'turntable/with-unknown.csv');
  const [own, strangers] = partitionByEnrolment(await recognizeQueries(engine, views, queries));
  return [
    ['turntable: known accepted', percent(own.map(({ isAccepted }) => isAccepted)), '≥', 95],
    ['turntable: strangers refused', percent(strangers.map(({ isAccepted }) => !isAccepted)), '≥', 95],
  ];
}

function partitionByEnrolment(outcomes: Outcome[]): Outcome[][] {
  return [true, false].map((expected) => outcomes.filter(({ isEnrolled }) => isEnrolled === expected));
}

async function recognizeQueries(engine: Engine, views: ScanHandle[], queries: ScanHandle[]): Promise<Outcome[]> {
  const gallery = await createGallery(engine, views);
  const reports = await gallery.recognize(queries, { onProblem: printProblem });
  await gallery.close();
  const enrolled = new Set(views.map(({ object }) => object));
  return queries.map(({ object }, i) => ({
    isEnrolled: enrolled.has(object),
    isAccepted: reports[i]?.known === true,
    isRight: reports[i]?.matches[0].object === object,
  }));
}
