import type { Scene } from '../data/answer';
import { getMaskedDepth } from '../data/frame';
import { computeOffsets, range } from '../data/lists';
import { type MeasuredScan, measureExtent } from '../preprocessing/extents';
import type { MeasuredScene } from '../report/answers';

/** Orders the objects from the largest, and drops those without points. It renumbers `labels` in place. */
export function measureScene(scan: MeasuredScan, { detections, labels, planes }: Scene): MeasuredScene {
  const offsets = computeOffsets(countLabels(labels, detections.length));
  const { source } = scan;
  const members =
    source.kind === 'frame' ? sortPixels(getMaskedDepth(source), labels, offsets) : sortPoints(labels, offsets);
  const measured = range(detections.length)
    .filter((label) => offsets[label + 1] > offsets[label])
    .map((label) => ({
      label,
      extent: measureExtent(scan, members.subarray(offsets[label], offsets[label + 1]), planes),
    }))
    .sort((a, b) => b.extent.points - a.extent.points);
  const ranks = new Int32Array(detections.length);
  for (const [rank, { label }] of measured.entries()) ranks[label] = rank;
  if (measured.some(({ label }, rank) => label !== rank)) renumberLabels(labels, ranks);
  return { detections: measured.map(({ label, extent }) => ({ ...detections[label], ...extent })), labels, planes };
}

function countLabels(labels: Int32Array, labelCount: number): number[] {
  const counts = new Uint32Array(labelCount);
  for (let point = 0, { length } = labels; point < length; point++) {
    const label = labels[point];
    if (label >= 0) counts[label]++;
  }
  return [...counts];
}

/** The labelled points, by counting sort. Those of a label start at its offset. */
function sortPoints(labels: Int32Array, offsets: Uint32Array): Uint32Array {
  const [cursors, sorted] = [offsets.slice(), new Uint32Array(offsets[offsets.length - 1])];
  for (let point = 0; point < labels.length; point++) if (labels[point] >= 0) sorted[cursors[labels[point]]++] = point;
  return sorted;
}

/** The same for a frame, with each point's pixel in place of its index. */
function sortPixels(depth: Uint16Array, labels: Int32Array, offsets: Uint32Array): Uint32Array {
  const cursors = offsets.slice();
  const sorted = new Uint32Array(offsets[offsets.length - 1]);
  for (let pixel = 0, point = 0, { length } = depth; pixel < length; pixel++) {
    if (depth[pixel] === 0) continue;
    const label = labels[point++];
    if (label >= 0) sorted[cursors[label]++] = pixel;
  }
  return sorted;
}

function renumberLabels(labels: Int32Array, table: Int32Array): void {
  for (let point = 0, { length } = labels; point < length; point++) {
    const label = labels[point];
    if (label >= 0) labels[point] = table[label];
  }
}
