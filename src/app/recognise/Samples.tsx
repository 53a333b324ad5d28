import { Box, CloudDownload } from 'lucide-react';
import type { ReactNode } from 'react';
import { sum } from '../../data/lists';
import { SAMPLES, SAMPLES_CREDIT } from '../../formats/samples/samples';
import { loadMeshDemo, loadSamples } from '../store/demo';
import { leaveSamples } from '../store/galleries';
import { useStore } from '../store/state';

const MEGABYTES = Math.round(sum(SAMPLES.map(({ bytes }) => bytes)) / 1e6);

/** Offers the real samples, or credits them while they are displayed. */
export function Samples({ shown }: { shown: boolean }): ReactNode {
  const ready = useStore((state) => state.engine.status === 'ready');
  const offersMesh = useStore(
    ({ objects: { gallery } }) => gallery[0]?.simulated && !gallery.some((view) => view.triangleCount),
  );
  return (
    <footer className="samples">
      {offersMesh && (
        <button type="button" title="Adds a mesh to the demo, and a scene with such parts" onClick={loadMeshDemo}>
          <Box size={15} /> Try a mesh
        </button>
      )}
      {shown && <p className="note">{SAMPLES_CREDIT}</p>}
      {shown ? (
        <button type="button" onClick={leaveSamples}>
          Back to my gallery
        </button>
      ) : (
        <button
          type="button"
          title="Downloads public Kinect scenes from GitHub"
          disabled={!ready}
          onClick={loadSamples}
        >
          <CloudDownload size={15} /> Try real samples <small>{MEGABYTES} MB</small>
        </button>
      )}
    </footer>
  );
}
