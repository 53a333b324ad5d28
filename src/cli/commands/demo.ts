import type { Command } from 'commander';
import { computeDisplacement, computeRotationAngle } from '../../data/pose';
import { getStem } from '../../formats/datasets/names';
import { SAMPLES, SAMPLES_CREDIT, type Sample } from '../../formats/samples/samples';
import { extractSegments } from '../../formats/samples/segments';
import type { MeshScene, SceneReport } from '../../index';
import { getCachedSample } from '../../node/samples';
import { formatObjectReport, formatPlaceReport, formatSceneReport, indentLines } from '../format-answers';
import { addExamples } from '../help';
import { onProgress, printNotice, printResult } from '../terminal';
import { withEngine } from '../with-engine';

interface DemoOptions {
  real?: boolean;
  json?: boolean;
}

const NEXT_STEP_HINT = "To use your own data, start with 'cloudmatch help enroll'.";

export function defineCommand(command: Command): void {
  command
    .option('--real', 'download five public Kinect scenes (10 MB, once), and use those')
    .option('--json', 'print one JSON document')
    .action((options: DemoOptions) => (options.real ? runRealDemo : runSimulatedDemo)(options));
  addExamples(command, 'demo', 'demo --real');
}

async function runSimulatedDemo(options: DemoOptions): Promise<void> {
  await withEngine(async (engine) => {
    const { views, queries } = await engine.simulate();
    const gallery = await engine.openGallery();
    const { added } = await gallery.enroll(views, { onProgress });
    const object = await gallery.recognize(queries.object, { top: 3, onProgress });
    const scene = await gallery.detect(queries.scene, { onProgress });
    const place = await gallery.locate(queries.place, { onProgress });
    const bin = await engine.simulateScene([], { container: 'bin', count: 3, seed: 3 });
    const meshGallery = await engine.openGallery();
    await meshGallery.enroll({ scan: bin.meshes[0], object: 'bracket' }, { onProgress });
    const mesh = await meshGallery.detect(bin.frame, { onProgress });
    printResult(options, { views: added, object, scene, mesh, place }, [
      `Enrolled ${added} views of objects and rooms from a simulated Kinect. It then looked from new angles.`,
      '',
      ...formatObjectReport('An object', object),
      '',
      'A table:',
      ...indentLines(formatSceneReport(scene)),
      '',
      `A bin of ${bin.objects.length} brackets, known only from their mesh:`,
      ...indentLines(formatMeshErrors(mesh, bin)),
      '',
      ...formatPlaceReport('A room', place),
      '',
      NEXT_STEP_HINT,
    ]);
  });
}

/** A line for each named object, with its distance from the nearest true pose. */
function formatMeshErrors({ objects }: SceneReport, { objects: truths, meshes: [{ origin }] }: MeshScene): string[] {
  return objects.flatMap(({ object, confidence, objectPose }) => {
    if (!objectPose) return [];
    const [{ distance, angle }] = truths
      .map((truth) => ({
        distance: computeDisplacement(objectPose, truth.objectPose, origin),
        angle: computeRotationAngle(objectPose, truth.objectPose),
      }))
      .sort((a, b) => a.distance - b.distance);
    const error = `${(1000 * distance).toFixed(1)} mm and ${angle.toFixed(1)}° from its true pose`;
    return `${object}, confidence ${Math.round(100 * Number(confidence))}%, ${error}`;
  });
}

async function runRealDemo(options: DemoOptions): Promise<void> {
  const samples: (Sample & ReturnType<typeof extractSegments>)[] = [];
  for (const sample of SAMPLES)
    samples.push({ ...sample, ...extractSegments(sample, await getCachedSample(sample, printNotice)) });
  const [gallerySamples, queries] = ['gallery', 'query'].map((expectedRole) =>
    samples.filter(({ role }) => role === expectedRole),
  );
  const views = gallerySamples.flatMap(({ file, segments }) =>
    segments.map(({ object, cloud }) => ({ scan: cloud, object, view: getStem(file) })),
  );
  await withEngine(async (engine) => {
    const gallery = await engine.openGallery();
    const { added } = await gallery.enroll(views, { onProgress });
    const scenes = [];
    for (const { file, scene, segments } of queries) {
      const labelled = segments.map(({ object }) => object);
      scenes.push({ file, labelled, ...(await gallery.detect(scene, { onProgress })) });
    }
    printResult(options, { credit: SAMPLES_CREDIT, views: added, scenes }, [
      `Enrolled ${added} labelled segments of ${gallerySamples.length} scenes, and searched ${queries.length} others whole.`,
      ...scenes.flatMap((scene) => [
        '',
        `${scene.file}, labelled ${scene.labelled.join(', ')}:`,
        ...indentLines(formatSceneReport(scene)),
      ]),
      '',
      SAMPLES_CREDIT,
      NEXT_STEP_HINT,
    ]);
  });
}
