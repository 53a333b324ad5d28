import type { View } from '../data/view';
import type { Gpu } from '../gpu/gpu';
import { type RoomShot, renderRooms } from './room';
import { renderObjects, renderTable, type Shot, type TableShot } from './turntable';

export type Shots = Shot[] | RoomShot[] | TableShot[];

/** The shots as labelled frames. */
export async function simulateViews(gpu: Gpu, shots: Shots, signal?: AbortSignal): Promise<View[]> {
  const frames = await gpu.run((scope) => {
    if ('room' in shots[0]) return renderRooms(scope, shots as RoomShot[]);
    if ('model' in shots[0]) return renderObjects(scope, shots as Shot[]);
    return Promise.all((shots as TableShot[]).map((shot) => renderTable(scope, shot)));
  }, signal);
  return shots.map((shot, s) => ({ ...createViewLabel(shot), source: frames[s], descriptions: {} }));
}

function createViewLabel(shot: Shots[number]): Omit<View, 'source' | 'descriptions'> {
  if ('room' in shot) {
    const name = `turn ${shot.turn}, light ${Math.round(100 * shot.light)}%`;
    return { domain: 'places', name, object: shot.room.name, category: shot.room.name };
  }
  const { object, category } = 'model' in shot ? shot.model : { object: 'table', category: 'table' };
  return { domain: 'objects', name: `turn ${shot.turn}, tilt ${shot.elevation}`, object, category };
}
