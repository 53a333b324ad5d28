import type { Gpu } from '../gpu/gpu';
import { CATALOGUE, type Model } from '../simulation/catalogue';
import { listGalleryShots, listRoomShots } from '../simulation/demo';
import { renderRooms } from '../simulation/room';
import { renderObjects, renderTable } from '../simulation/turntable';
import type { Simulation } from './api';

const OBJECTS = ['polka dot mug', 'tea box', 'lime soda can', 'navy striped mug', 'pear'];
const ROOMS = ['kitchen', 'living room', 'library'];

export function simulate(gpu: Gpu, signal?: AbortSignal): Promise<Simulation> {
  const [mug, box, can] = OBJECTS.map((name) => CATALOGUE.find(({ object }) => object === name) as Model);
  const objectShots = listGalleryShots(4).filter(({ model }) => OBJECTS.includes(model.object));
  const placeShots = listRoomShots([16, -16]).filter(({ room }) => ROOMS.includes(room.name));
  const angles = { turn: 32, elevation: 32 };
  const models = [
    { model: box, x: 0, z: 0 },
    { model: mug, x: -0.16, z: 0.04 },
    { model: can, x: 0.15, z: -0.02 },
  ];
  return gpu.run(async (scope) => {
    const [object, ...objects] = await renderObjects(scope, [{ model: mug, ...angles }, ...objectShots]);
    const kitchen = listRoomShots([7]).filter(({ room }) => room.name === ROOMS[0]);
    const [place, ...places] = await renderRooms(scope, [...kitchen, ...placeShots]);
    const views = [
      ...objectShots.map(({ model: { object, category }, turn }, i) => ({
        scan: objects[i],
        object,
        category,
        view: `turn ${turn}`,
      })),
      ...placeShots.map(({ room, turn }, i) => ({ scan: places[i], place: room.name, view: `turn ${turn}` })),
    ];
    return { views, queries: { object, scene: await renderTable(scope, { ...angles, models }), place } };
  }, signal);
}
