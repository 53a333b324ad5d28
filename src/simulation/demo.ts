import { range } from '../data/lists';
import { CATALOGUE, type Model } from './catalogue';
import { ROOMS } from './furniture';
import type { RoomShot } from './room';
import type { Shot, TableShot } from './turntable';

/** Each model from `viewCount` sides, alternating between two camera heights. */
export function listGalleryShots(viewCount: number): Shot[] {
  return CATALOGUE.flatMap((model) =>
    range(viewCount).map((i) => ({
      model,
      turn: 20 + Math.round((360 * i) / viewCount),
      elevation: i % 2 === 0 ? 25 : 45,
    })),
  );
}

/** Each model from a side and a height that no gallery shot has. */
export function listQueryShots(): Shot[] {
  return CATALOGUE.map((model) => ({ model, turn: 32, elevation: 32 }));
}

export function listRoomShots(turns: number[], light = 1): RoomShot[] {
  return ROOMS.flatMap((room) => turns.map((turn) => ({ room, turn, light })));
}

/** Models on a table, each by its name and in metres to the right, towards the camera and up. */
export function createTableShot(
  turn: number,
  ...models: [object: string, x: number, z: number, y?: number][]
): TableShot {
  const findModel = (name: string): Model => CATALOGUE.find(({ object }) => object === name) as Model;
  return { turn, elevation: 35, models: models.map(([object, x, z, y]) => ({ model: findModel(object), x, y, z })) };
}
