import './camera.css';
import { Download } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { sampleIndices } from '../../data/lists';
import type { Pose } from '../../data/pose';
import { formatLength } from '../../data/quantities';
import { downloadFile } from '../shell/files';
import type { ScanItem } from '../store/state';
import { roundLengthDown } from '../viewer/units';
import { createPlan, type PlanCamera } from './plan';

const [WIDTH, HEIGHT] = [300, 190];
/** More would only cover each other. */
const MAX_DRAWN_VIEWS = 400;
const MAX_SCALE_BAR_LENGTH = 90;

interface CameraMapProps {
  /** Of the query, for the saved file. */
  name: string;
  /** Camera to map. */
  cameraPose: Pose;
  /** The matched view. Its place is the map. */
  match: ScanItem;
  gallery: ScanItem[];
  /** Earlier poses in the same map. */
  trail?: Pose[];
}

/** A camera among the enrolled frames of its place, seen from above. */
export default function CameraMap({ name, cameraPose, match, gallery, trail = [] }: CameraMapProps): ReactNode {
  const place = match.object;
  const enrolledPoses = useMemo(() => {
    const poses = gallery.flatMap((view) => (view.object === place && view.cameraPose ? [view.cameraPose] : []));
    return sampleIndices(poses.length, MAX_DRAWN_VIEWS).map((index) => poses[index]);
  }, [gallery, place]);
  const { project, unitsPerMetre, axisNames } = createPlan([...enrolledPoses, ...trail, cameraPose], WIDTH, HEIGHT);
  const barLength = roundLengthDown(MAX_SCALE_BAR_LENGTH / unitsPerMetre);
  const position = [3, 7, 11].map((index) => (Number(cameraPose[index].toFixed(2)) || 0).toFixed(2)).join(', ');
  const save = (): void => {
    const report = { query: name, place, cameraPose, ...(match.simulated && { simulated: true }) };
    downloadFile(`${name}.camera-pose.json`, `${JSON.stringify(report, null, 2)}\n`);
  };
  return (
    <section className="camera-map" aria-label="Camera pose">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`The camera in the map of ${place}, from above`}>
        <path className="enrolled" d={enrolledPoses.map((pose) => createWedgePath(project(pose), 11)).join('')} />
        {match.cameraPose && <path className="matched" d={createWedgePath(project(match.cameraPose), 15)} />}
        <polyline
          points={[...trail, cameraPose]
            .map(project)
            .map(({ x, y }) => `${x},${y}`)
            .join(' ')}
        />
        <path className="camera" d={createWedgePath(project(cameraPose), 24)} />
        <path className="scale" d={`M${WIDTH - 10},${HEIGHT - 8}h${-barLength * unitsPerMetre}`} />
        <text x={WIDTH - 10} y={HEIGHT - 13} textAnchor="end">
          {formatLength(barLength)}
        </text>
        <text x={10} y={HEIGHT - 9}>{`${axisNames[0]} →  ${axisNames[1]} ↑`}</text>
      </svg>
      <footer>
        <p>
          <span className="note">Camera at </span>
          <span className="number">{position} m</span>
        </p>
        <button type="button" className="quiet" aria-label="Export the camera pose as JSON" onClick={save}>
          <Download size={13} /> JSON
        </button>
      </footer>
    </section>
  );
}

/** A field of view of 60°. */
function createWedgePath({ x, y, heading }: PlanCamera, length: number): string {
  const corners = [-30, 30].map((offset) => {
    const angle = ((heading + offset) * Math.PI) / 180;
    return `L${x + length * Math.cos(angle)},${y + length * Math.sin(angle)}`;
  });
  return `M${x},${y}${corners.join('')}z`;
}
