// `npm run accuracy -- [part[:argument]…]`. With no parts named, it runs the quicker ones of the default methods.
import { Gpu } from '../src/gpu/gpu';
import { openNodeAdapter } from '../src/node/adapter';
import { openEngine } from '../src/node/index';
import { measureCutOuts, measureStrangers } from './accuracy/cut-outs';
import { measureHeldOut } from './accuracy/held-out';
import { measureLandmarks, measureRelighting, measureUnknownPlaces } from './accuracy/landmarks';
import { measureMap } from './accuracy/map';
import { measureMaps } from './accuracy/maps';
import { measureBins, measureMeshDetection, measureMeshPoses } from './accuracy/meshes';
import { measureObjectPoses } from './accuracy/object-poses';
import { measureObjects } from './accuracy/objects';
import { measurePatches } from './accuracy/patches';
import { measurePlacePoses } from './accuracy/place-poses';
import { measureDarkness, measurePlaces, measureSampling } from './accuracy/places';
import { measureReferenceFrames } from './accuracy/reference-frames';
import { measureScenes } from './accuracy/scenes';
import { measureBackground, measureTeach } from './accuracy/teach';
import { measureTracking } from './accuracy/tracking';
import { measureVerifier } from './accuracy/verifier/report';

const PARTS: Record<string, (gpu: Gpu, argument?: string) => Promise<void>> = {
  objects: measureObjects,
  patches: measurePatches,
  verifier: (gpu, models) => measureVerifier(gpu, models?.split(',')),
  teach: (_, sets) => measureTeach(engine, sets?.split(',')),
  'held-out': () => measureHeldOut(engine),
  background: (_, step) => measureBackground(engine, Number(step ?? 4)),
  strangers: (_, sets) => measureStrangers(engine, sets?.split(',')),
  'cut-outs': (_, sets) => measureCutOuts(engine, sets?.split(',')),
  scenes: () => measureScenes(engine),
  'reference-frames': (_, step) => measureReferenceFrames(engine, Number(step ?? 1)),
  'object-poses': (gpu, sets) => measureObjectPoses(engine, gpu, sets?.split(',')),
  tracking: (gpu, sets) => measureTracking(engine, gpu, sets?.split(',')),
  'mesh-poses': () => measureMeshPoses(engine),
  'mesh-detection': (_, set) => measureMeshDetection(engine, set),
  bins: (_, seedCount) => measureBins(engine, Number(seedCount ?? 10)),
  places: measurePlaces,
  landmarks: measureLandmarks,
  'unknown-places': measureUnknownPlaces,
  relighting: measureRelighting,
  'place-poses': measurePlacePoses,
  maps: (gpu, sets) => measureMaps(gpu, sets?.split(',')),
  darkness: measureDarkness,
  sampling: measureSampling,
  map: measureMap,
};

const DEFAULT_PARTS = [
  ...[
    'patches',
    'teach',
    'held-out',
    'background',
    'strangers',
    'cut-outs',
    'scenes',
    'reference-frames',
    'object-poses',
  ],
  ...['mesh-poses', 'mesh-detection', 'bins'],
  ...['landmarks', 'unknown-places', 'place-poses', 'maps', 'tracking'],
];

const requests = (process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_PARTS).map((text) => text.split(':'));
if (requests.some(([name]) => !PARTS[name])) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}`);
const { device } = await openNodeAdapter();
const gpu = new Gpu(device);
const engine = await openEngine({ device });
for (const [name, argument] of requests) {
  await PARTS[name](gpu, argument).catch((error) => {
    console.error(`The part ${name} failed:`, error);
    process.exitCode = 1;
  });
}
await engine.close();
device.destroy();
