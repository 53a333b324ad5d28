// Writes the simulated frames that the page tests drop. Vite loads it, for the sake of its shaders.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Gpu } from '../src/gpu/gpu';
import { openNodeAdapter } from '../src/node/adapter';
import { CATALOGUE } from '../src/simulation/catalogue';
import { createTableShot, listRoomShots } from '../src/simulation/demo';
import { simulateFiles } from '../src/simulation/files';
import { simulateRobotFiles } from './simulate-robot';

const shot = (object, turn, label = {}) => ({
  model: { ...CATALOGUE.find((model) => model.object === object), ...label },
  turn,
  elevation: 30,
});

const DIRECTORIES = {
  gallery: [shot('red apple', 0), shot('pear', 0), shot('cola can', 0)],
  query: [shot('pear', 25)],
  // One pear is filed as an apple, so that an evaluation is sure to make a mistake.
  mislabelled: [
    shot('red apple', 0),
    shot('red apple', 20),
    shot('pear', 0),
    shot('pear', 10, { object: 'red apple' }),
    shot('cola can', 0),
    shot('cola can', 15),
  ],
  stranger: [shot('tea box', 20)],
  'first-table': [createTableShot(10, ['shampoo bottle', 0, 0], ['pear', 0.15, 0])],
  'second-table': [createTableShot(25, ['cola can', 0, 0], ['shampoo bottle', -0.14, 0.03])],
  rooms: listRoomShots([14]),
  somewhere: listRoomShots([0], 0.5).slice(0, 1),
  lounge: listRoomShots([14]).slice(0, 1),
  elsewhere: listRoomShots([0]).slice(1, 2),
  'two-rooms': listRoomShots([8, -8]).slice(0, 4),
};

export async function writeDirectories(root) {
  rmSync(root, { recursive: true, force: true });
  const { device } = await openNodeAdapter();
  const gpu = new Gpu(device);
  const writeFile = (path, contents) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents);
  };
  for (const [directory, shots] of Object.entries(DIRECTORIES))
    for (const [path, bytes] of await simulateFiles(gpu, shots)) writeFile(join(directory, path), bytes);
  for (const [path, contents] of Object.entries(await simulateRobotFiles(gpu))) writeFile(path, contents);
  device.destroy();
}
