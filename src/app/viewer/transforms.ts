import { Matrix4, Vector3 } from 'three';
import type { Cloud, Vec3 } from '../../data/cloud';
import { computeFraming, type Framing, getVec3, samplePointIndices } from '../../data/framing';
import type { Pose } from '../../data/pose';
import type { Layer, Pane } from './layers';

const framings = new WeakMap<Cloud, Framing>();

export function getFraming(cloud: Cloud): Framing {
  const framing = framings.get(cloud) ?? computeFraming(cloud);
  framings.set(cloud, framing);
  return framing;
}

export function getAnchor({ anchor, layers }: Pane): Cloud {
  return anchor ?? layers[0].cloud;
}

export function toMatrix(pose?: Pose): Matrix4 {
  return pose ? new Matrix4().fromArray(pose).transpose() : new Matrix4();
}

/** From a layer's stored positions to its pane's coordinates. */
export function getLayerToPane({ cloud, pose }: Layer): Matrix4 {
  return toMatrix(pose).multiply(new Matrix4().makeTranslation(...cloud.origin));
}

/** Centres a pane, and turns it to face the camera as it faced its sensor. */
export function getPaneToWorld(pane: Pane): Matrix4 {
  const cloud = getAnchor(pane);
  const { axes, centre } = getFraming(cloud);
  const [right, up, back] = axes.map((axis) => new Vector3(...axis));
  const middle = new Vector3(...centre).add(new Vector3(...cloud.origin));
  return new Matrix4().makeBasis(right, up, back).setPosition(middle).invert();
}

/** Some points of the cloud that a pane is framed on. */
export function sampleWorldPoints(pane: Pane): Vector3[] {
  const cloud = getAnchor(pane);
  const toWorld = getPaneToWorld(pane).multiply(getLayerToPane({ cloud }));
  return samplePointIndices(cloud).map((point) =>
    new Vector3().fromArray(cloud.positions, 3 * point).applyMatrix4(toWorld),
  );
}

export function transformPoint(matrix: Matrix4, position: Vec3): Vec3 {
  return new Vector3(...position).applyMatrix4(matrix).toArray();
}

/** In the pane's coordinates. */
export function getPointPosition(layer: Layer, point: number): Vec3 {
  return transformPoint(getLayerToPane(layer), getVec3(layer.cloud.positions, point));
}
