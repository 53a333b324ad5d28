import { type Cloud, createVec3, pickPoints, pickTriples } from '../data/cloud';
import { computeFraming } from '../data/framing';
import type { Job } from '../data/job';
import { sampleIndices } from '../data/lists';
import { convertToBounds } from '../data/regions';
import type { Source } from '../data/source';
import { convertToClouds } from '../geometry/batch';
import { alignAxes, createBox, measureLimits, translateBox } from '../geometry/box';
import type { Gpu } from '../gpu/gpu';
import { sampleScatteredIndices } from '../preprocessing/measure';
import type { MeasuredScene } from '../report/answers';
import type { SceneLayout } from './api';
import type { EngineContext } from './context';

const ANCHOR_POINT_COUNT = 30_000;
const SAMPLE_COUNT = 1000;

export async function getCloud(gpu: Gpu, source: Source, { signal }: Job): Promise<Cloud> {
  return (await gpu.run((scope) => convertToClouds(scope, [source]), signal))[0];
}

/** `cloud` has the points that `labels` are of. Each object's points are held as a scan. */
export function createSceneLayout(
  context: EngineContext,
  name: string,
  cloud: Cloud,
  { detections, labels, planes: [plane] }: MeasuredScene,
): SceneLayout {
  const segments = detections.map(({ box }, index) => ({
    scan: context.scans.holdPoints(cloud, (point) => labels[point] === index, `${name}, segment ${index + 1}`),
    bounds: convertToBounds(box),
  }));
  const labelled = sampleScatteredIndices(labels.length, ANCHOR_POINT_COUNT).filter((point) => labels[point] >= 0);
  const anchor = labelled.length > 0 ? pickPoints(cloud, labelled) : cloud;
  const sensorAxes = computeFraming(cloud).axes;
  const axes = plane
    ? alignAxes(
        sensorAxes,
        createVec3((axis) => plane[axis]),
      )
    : sensorAxes;
  const sample = pickTriples(cloud.positions, new Uint32Array(sampleIndices(labels.length, SAMPLE_COUNT)));
  const box = translateBox(createBox(axes, measureLimits(sample, axes)), cloud.origin);
  return { cloud, anchor, bounds: convertToBounds(box), segments };
}
