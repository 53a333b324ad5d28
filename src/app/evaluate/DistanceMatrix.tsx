import { type MouseEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Evaluation, Outcome } from '../../client';
import { compareNames, computeQuantile, sampleIndices } from '../../data/lists';
import { formatDistance } from '../../data/quantities';
import { getLabelKey, type Label } from '../../data/view';
import { inspectQueries } from '../store/evaluation';

/** A larger matrix shows every nth row and column. */
const MAX_SIDE = 1000;
/** The shades are scaled to so many rows and columns. */
const SAMPLED_SIDE = 70;
/** Blue and orange stay apart for colour-blind users. Far pairs fade into the page, light or dark. */
const NEAR = [30, 130, 205];
const WRONG_MATCH = [240, 120, 0];

interface MatrixProps {
  report: Evaluation;
  outcomes: Outcome[];
  matrix: Float32Array;
}

/** A row for each query and a column for each gallery view, both grouped by object. */
export function DistanceMatrix({ report: { queries, gallery }, outcomes, matrix }: MatrixProps): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const rows = useMemo(() => sortAndSample(queries), [queries]);
  const columns = useMemo(() => sortAndSample(gallery), [gallery]);
  const [hovered, setHovered] = useState<[number, number] | null>(null);

  useEffect(() => {
    const getDistance = (row: number, column: number): number => matrix[rows[row] * gallery.length + columns[column]];
    const sample = sampleIndices(rows.length, SAMPLED_SIDE)
      .flatMap((row) => sampleIndices(columns.length, SAMPLED_SIDE).map((column) => getDistance(row, column)))
      .filter(Number.isFinite);
    const [near, far] = [computeQuantile(sample, 0.002), computeQuantile(sample, 0.9)];
    const image = new ImageData(columns.length, rows.length);
    const { data } = image;
    for (const [row, query] of rows.entries()) {
      const { nearest, objectsAhead } = outcomes[query];
      for (let column = 0, offset = 4 * row * columns.length; column < columns.length; column++, offset += 4) {
        const wrong = objectsAhead > 0 && nearest === columns[column];
        for (let channel = 0; channel < 3; channel++) data[offset + channel] = (wrong ? WRONG_MATCH : NEAR)[channel];
        data[offset + 3] = wrong ? 255 : (255 * (far - getDistance(row, column))) / (far - near || 1);
      }
    }
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [rows, columns, matrix, outcomes, gallery]);

  const getCell = ({ nativeEvent, currentTarget }: MouseEvent<HTMLCanvasElement>): [number, number] => {
    const pickIndex = (order: number[], fraction: number): number =>
      order[Math.max(0, Math.min(order.length - 1, Math.floor(fraction * order.length)))];
    return [
      pickIndex(rows, nativeEvent.offsetY / currentTarget.clientHeight),
      pickIndex(columns, nativeEvent.offsetX / currentTarget.clientWidth),
    ];
  };
  const describe = ([query, view]: [number, number]): string =>
    `${queries[query].object} (${queries[query].name}) to ${gallery[view].object} (${gallery[view].name}): ${formatDistance(matrix[query * gallery.length + view])}`;

  return (
    <>
      <canvas
        ref={canvas}
        className="matrix"
        role="img"
        aria-label="The distance from each query to each gallery view"
        width={columns.length}
        height={rows.length}
        onMouseMove={(event) => setHovered(getCell(event))}
        onMouseLeave={() => setHovered(null)}
        onClick={(event) => {
          const [query, view] = getCell(event);
          inspectQueries([query], 0, view);
        }}
      />
      <p className="note">
        {hovered
          ? describe(hovered)
          : 'Queries down, gallery views across. Strong blue is near; orange is a wrong top match. Click a pair to open it.'}
      </p>
    </>
  );
}

function sortAndSample(labels: Label[]): number[] {
  const order = [...labels.keys()].sort((a, b) => compareNames(getLabelKey(labels[a]), getLabelKey(labels[b])));
  return order.filter((_, i) => i % Math.ceil(order.length / MAX_SIDE) === 0);
}
