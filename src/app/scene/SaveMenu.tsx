import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SceneImages } from '../../client';
import { downloadFile } from '../shell/files';
import { getGallery, runTask } from '../store/engine';
import { isSimulated, type SceneResult } from '../store/state';

/** Saves the files that `detect` writes on the command line. */
export function SaveMenu({ scene, hasImage }: { scene: SceneResult; hasImage: boolean }): ReactNode {
  const items = [
    { title: 'Poses and boxes (JSON)', save: () => savePoses(scene) },
    { title: 'Masks (PNG of labels)', save: () => saveImage(scene, 'labels'), disabled: !hasImage },
    { title: 'Picture (PNG)', save: () => saveImage(scene, 'picture'), disabled: !hasImage },
  ];
  return (
    <>
      <button type="button" popoverTarget="scene-files">
        <Download size={13} /> Save
      </button>
      <div id="scene-files" popover="auto" className="menu">
        {items.map(({ title, save, disabled }) => (
          <button
            key={title}
            type="button"
            className="quiet"
            disabled={disabled}
            popoverTarget="scene-files"
            popoverTargetAction="hide"
            onClick={save}
          >
            {title}
          </button>
        ))}
      </div>
    </>
  );
}

function savePoses({ query, gallery, report }: SceneResult): void {
  downloadFile(
    `${query.name}.poses.json`,
    `${JSON.stringify({ ...report, ...(isSimulated([query, ...gallery]) && { simulated: true }) }, null, 2)}\n`,
  );
}

/** The same input gives the same detections, so the image matches the poses. */
async function saveImage({ query, gallery }: SceneResult, kind: keyof SceneImages): Promise<void> {
  const report = await runTask(async (job) =>
    (await getGallery(gallery)).detect({ id: query.id }, { ...job, [kind]: true, allowEmpty: true }),
  );
  const bytes = report?.images?.[kind];
  if (bytes) downloadFile(`${query.name}.${kind}.png`, bytes as BlobPart);
}
