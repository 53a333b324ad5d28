import { type Cloud, pickPoints } from '../../data/cloud';
import { range } from '../../data/lists';
import { type Column, createCloudFromColumns, GETTERS } from '../clouds/columns';
import { getBinaryColumns } from '../clouds/pcd';
import { parsePcdHeader } from '../clouds/pcd-header';
import type { Sample } from './samples';

/** A sample's whole scene and each of its named objects, in metres. */
export function extractSegments(
  { objects }: Sample,
  bytes: Uint8Array,
): { scene: Cloud; segments: { object: string; cloud: Cloud }[] } {
  const header = parsePcdHeader(bytes);
  const columns = getBinaryColumns(header, bytes.subarray(header.length));
  const [label, z] = ['label', 'z'].map((name) =>
    createColumnReader(columns.find((column) => column.name === name) as Column),
  );
  const scene = createCloudFromColumns(columns, header.points, header.sensor);
  const labels = range(header.points)
    .filter((point) => Number.isFinite(z(point)))
    .map(label);
  // Each face of segment 1 has a label from 20 to 29, and so on. Lower labels are the table's.
  const members = Map.groupBy(labels.keys(), (point) => Math.floor(labels[point] / 10) - 1);
  const segments = Object.entries(objects).flatMap(([segment, object]) => {
    const points = members.get(Number(segment));
    return object && points ? { object, cloud: pickPoints(scene, Uint32Array.from(points)) } : [];
  });
  return { scene, segments };
}

function createColumnReader({ type, view, start, stride }: Column): (point: number) => number {
  return (point) => GETTERS[type](view, start + point * stride, true);
}
