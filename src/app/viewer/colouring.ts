import { Matrix3, Vector3 } from 'three';
import { createVec3, type Vec3 } from '../../data/cloud';
import { dot, getVec3, samplePointIndices } from '../../data/framing';
import { computeQuantile } from '../../data/lists';
import { formatLength } from '../../data/quantities';
import { sampleColorRamp } from './color-ramp';
import type { Layer, Pane, Scale } from './layers';
import { getAnchor, getFraming, getLayerToPane, getPaneToWorld } from './transforms';

const GREY: Vec3 = [150, 154, 162];
const LIGHT: Vec3 = [-0.4, 0.5, 0.77];
const AXES = ['x', 'y', 'z'];

type PerPoint<T> = (point: number) => T;

export interface ColorScheme {
  createColorizer: (layer: Layer, pane: Pane) => PerPoint<Vec3>;
  /** What the dark and the bright end of the ramp stand for. */
  legend?: [string, string];
  hint?: string;
}

/** The titles of the colourings on offer, in the order of their digits. */
export function listColourings(panes: Pane[], scales: Record<string, Scale>): Record<string, string> {
  return {
    rgb: 'Colour',
    ...Object.fromEntries(AXES.map((axis) => [axis, axis.toUpperCase()])),
    depth: 'Depth',
    ...Object.fromEntries(Object.entries(scales).map(([name, { title }]) => [name, title])),
    ...(hasNormals(panes) && { normals: 'Normals' }),
  };
}

function hasNormals(panes: Pane[]): boolean {
  return panes.some(({ layers }) => layers.some(({ normals }) => normals));
}

export function lacksColor(panes: Pane[]): boolean {
  return panes.some(({ layers }) => layers.some(({ cloud }) => !cloud.colors));
}

/** A layer that lacks what a colouring needs keeps its own colours. */
export function createColorScheme(colouring: string, panes: Pane[], scales: Record<string, Scale>): ColorScheme {
  if (AXES.includes(colouring)) return createCoordinateScheme(AXES.indexOf(colouring), panes);
  if (colouring === 'depth') return createDepthScheme(panes);
  if (colouring === 'normals') return { createColorizer: colorizeByNormals };
  const scale = scales[colouring];
  if (scale && panes.some(({ layers }) => layers.some(({ scalars }) => scalars?.[colouring]))) {
    return createScalarScheme(scale.domain, scale.ends, ({ scalars }) => scalars?.[colouring]);
  }
  return { createColorizer: colorizeByRgb, hint: scale?.hint };
}

/** A cloud without colour is lit by its normals instead. */
function colorizeByRgb(layer: Layer, pane: Pane): PerPoint<Vec3> {
  const { colors } = layer.cloud;
  if (layer.getColor) return layer.getColor;
  if (colors) return (point) => getVec3(colors, point);
  const getNormal = createNormalAccessor(layer, pane);
  return (point) => {
    const brightness = getNormal ? 0.75 + 0.65 * Math.abs(dot(getNormal(point), LIGHT)) : 1.25;
    return createVec3((channel) => GREY[channel] * brightness);
  };
}

function colorizeByNormals(layer: Layer, pane: Pane): PerPoint<Vec3> {
  const getNormal = createNormalAccessor(layer, pane);
  return getNormal
    ? (point) => getNormal(point).map((value) => 127.5 * (1 + value)) as Vec3
    : colorizeByRgb(layer, pane);
}

function createNormalAccessor(layer: Layer, pane: Pane): PerPoint<Vec3> | undefined {
  const { normals } = layer;
  const rotation = new Matrix3().setFromMatrix4(getPaneToWorld(pane).multiply(getLayerToPane(layer)));
  const normal = new Vector3();
  return (
    normals &&
    ((point) =>
      normal
        .fromArray(normals, 3 * point)
        .applyMatrix3(rotation)
        .toArray())
  );
}

function createScalarScheme(
  [dark, bright]: [number, number],
  legend: [string, string],
  createScalarAccessor: (layer: Layer, pane: Pane) => PerPoint<number> | undefined,
): ColorScheme {
  const createColorizer: ColorScheme['createColorizer'] = (layer, pane) => {
    const getValue = createScalarAccessor(layer, pane);
    if (!getValue) return colorizeByRgb(layer, pane);
    return (point) => {
      const fraction = (getValue(point) - dark) / (bright - dark);
      return Number.isNaN(fraction) ? GREY : sampleColorRamp(fraction);
    };
  };
  return { createColorizer, legend };
}

function createCoordinateScheme(axis: number, panes: Pane[]): ColorScheme {
  const { span, createScalarAccessor } = createRelativeScale(panes, (position) => position.getComponent(axis));
  return createScalarScheme([0, span], [`least ${AXES[axis]}`, `${formatLength(span)} more`], createScalarAccessor);
}

function createDepthScheme(panes: Pane[]): ColorScheme {
  const { span, createScalarAccessor } = createRelativeScale(panes, (position, sensor) => position.distanceTo(sensor));
  return createScalarScheme([span, 0], [`${formatLength(span)} behind`, 'front'], createScalarAccessor);
}

/** Panes have different offsets, so they share a scale of lengths above each one's minimum, without outliers. */
function createRelativeScale(
  panes: Pane[],
  measure: (position: Vector3, sensor: Vector3) => number,
): { span: number; createScalarAccessor: (layer: Layer, pane: Pane) => PerPoint<number> } {
  const createLengthAccessor = (layer: Layer, pane: Pane): PerPoint<number> => {
    const { origin, viewpoint } = getAnchor(pane);
    const sensor = new Vector3(...origin).add(new Vector3(...viewpoint));
    const [matrix, position] = [getLayerToPane(layer), new Vector3()];
    return (point) => measure(position.fromArray(layer.cloud.positions, 3 * point).applyMatrix4(matrix), sensor);
  };
  const ranges = panes.map((pane) => {
    const cloud = getAnchor(pane);
    const lengths = samplePointIndices(cloud).map(createLengthAccessor({ cloud }, pane));
    const minimum = computeQuantile(lengths, 0.01);
    return { minimum, span: Math.max(getFraming(cloud).spacing, computeQuantile(lengths, 0.98) - minimum) };
  });
  return {
    span: Math.max(...ranges.map(({ span }) => span)),
    createScalarAccessor(layer, pane) {
      const [getLength, { minimum }] = [createLengthAccessor(layer, pane), ranges[panes.indexOf(pane)]];
      return (point) => getLength(point) - minimum;
    },
  };
}
