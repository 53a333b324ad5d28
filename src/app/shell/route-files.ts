// Sends dropped files to the part of the page that their kind asks for.
import { RECORDING } from '../../formats/datasets/names';
import { addToGallery } from '../store/enrolment';
import { evaluateFiles } from '../store/evaluation';
import { showNotice } from '../store/notices';
import { addQueries } from '../store/queries';
import { getState } from '../store/state';
import type { DroppedFile } from './files';

/** A PLY file may be a mesh too, but is more often a scan. */
const MESH_PATH = /\.(stl|obj|glb|gltf)$/i;
const BOP_PATHS = [/(^|\/)models_info\.json$/, /(^|\/)scene_camera(_\w+)?\.json$/];

/** Opens files as queries, except that a recording plays. */
export async function recognizeFiles(files: DroppedFile[]): Promise<void> {
  if (files.some(({ path }) => RECORDING.test(path))) return (await import('../play/store')).playFiles(files);
  await addQueries(files);
  if (getState().domain !== 'objects' || !files.some(({ path }) => MESH_PATH.test(path))) return;
  showNotice({
    topic: 'scenes',
    text: 'A mesh is opened here as a query. To find it in scenes, add it to the gallery.',
    persistent: true,
    action: { title: 'Add to gallery', run: () => addToGallery(files) },
  });
}

/** Scores poses in a BOP set, and names in any other. */
export async function evaluateDataset(files: DroppedFile[]): Promise<void> {
  if (!BOP_PATHS.every((pattern) => files.some(({ path }) => pattern.test(path)))) return evaluateFiles(files);
  await (await import('../evaluate/poses/store')).evaluatePoseSet(files);
}
