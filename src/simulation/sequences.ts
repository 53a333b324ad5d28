import type { Frame } from '../data/frame';
import { range } from '../data/lists';
import type { Domain } from '../data/view';
import type { Scope } from '../gpu/scope';
import { createTableShot, listRoomShots } from './demo';
import { renderRooms } from './room';
import { renderTable } from './turntable';

/** The camera aims at the first. */
const { models } = createTableShot(
  0,
  ['corn flakes box', 0, -0.06],
  ['polka dot mug', -0.17, 0.02],
  ['lime soda can', 0.15, -0.03],
  ['red apple', 0.07, 0.13],
  ['pear', -0.08, 0.14],
);

/** A recording by the simulated Kinect: an orbit around a table, or a pan of each room. Frames are rendered lazily. */
export function simulateSequence(domain: Domain): ((scope: Scope) => Promise<Frame>)[] {
  if (domain === 'places') {
    const shots = listRoomShots(range(16).map((step) => 23 - 3 * step));
    return shots.map((shot) => async (scope) => (await renderRooms(scope, [shot]))[0]);
  }
  return range(60).map((step) => (scope) => renderTable(scope, { models, turn: 5 + step / 2, elevation: 30 }));
}
