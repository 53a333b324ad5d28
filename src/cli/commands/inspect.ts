import type { Command } from 'commander';
import { type Cloud, computeMeanColor, summariseCloud } from '../../data/cloud';
import { formatDiagnostic } from '../../data/errors';
import {
  computeMedianDepth,
  createCloudFromPixels,
  type Frame,
  findValidPixels,
  unprojectPixels,
} from '../../data/frame';
import { computeQuantile } from '../../data/lists';
import { summariseMesh } from '../../data/mesh';
import { countPoints } from '../../data/source';
import { convertToSeconds } from '../../data/stamp';
import { readFrame } from '../../formats/datasets/frame-files';
import { readGeometryFile } from '../../formats/meshes/read';
import { assertFrameIndex } from '../../formats/recordings/reader';
import { createDiskDatasetReader, isRecording } from '../../node/dataset-reader';
import { readFromDisk } from '../../node/disk';
import { addExamples } from '../help';
import { getSingleInput } from '../inputs';
import { addInputOptions, type InputOptions } from '../options';
import { formatTable, printDiagnostic, printNotice, printResult } from '../terminal';

export function defineCommand(command: Command): void {
  addInputOptions(
    command
      .argument('[cloud]', 'PCD, PLY, text with a point on each line, an STL, OBJ or GLB mesh, or a recording')
      .action(runInspect),
  );
  addExamples(
    command,
    'inspect scan.ply',
    'inspect --color c.png --depth d.png --camera tum',
    'inspect run.bag --topic /wrist/depth/image_raw',
  );
}

async function runInspect(path: string | undefined, options: InputOptions): Promise<void> {
  const isRecorded = path !== undefined && !options.depth && (await isRecording(path));
  const files = isRecorded ? { recording: path } : await getSingleInput(path, options);
  let report: Record<string, unknown>;
  if ('recording' in files) report = await inspectRecording(files.recording, options);
  else if ('cloud' in files) {
    const { cloud, width, height, mesh, notices = [] } = await readGeometryFile(files.cloud, readFromDisk, 'mesh');
    report = { points: countPoints(cloud), width, height, hasColor: cloud.colors !== null, ...summariseCloud(cloud) };
    if (mesh) Object.assign(report, summariseMesh(mesh));
    for (const notice of notices) printNotice(formatDiagnostic(notice));
  } else {
    const { frame, calibration } = await readFrame({ ...files, allowMissingCamera: true }, readFromDisk);
    report = { ...summariseFrame(frame), ...calibration };
  }
  const formatValue = (value: unknown): string =>
    typeof value === 'number' ? String(Number(value.toFixed(4))) : String(value ?? 'none');
  printResult(
    options,
    report,
    formatTable(Object.entries(report).map(([name, value]) => [name, [value].flat().map(formatValue).join(' ')])),
  );
}

/** The frame is reported as the sensor gave it, before any alignment. */
async function inspectRecording(path: string, options: InputOptions): Promise<Record<string, unknown>> {
  const reader = await createDiskDatasetReader([path]).openRecording({ ...options, allowMissingCamera: true });
  const { frameCount, topics, truncated } = reader;
  assertFrameIndex(options.frame ?? 0, frameCount, path);
  const { source, stamp, frameId, notices } = await reader.readFrame(options.frame ?? 0);
  for (const notice of [...reader.notices, ...notices]) printDiagnostic(notice);
  const colors = source.kind === 'frame' && source.colorView?.colors;
  const cloud = source.kind === 'cloud' ? source : unprojectFrame(source);
  return {
    frames: frameCount,
    truncated,
    depthTopic: topics?.depth ?? null,
    colorTopic: topics?.color ?? null,
    stamp: options.json ? stamp : stamp && convertToSeconds(stamp),
    frameId,
    ...(source.kind === 'frame' ? summariseFrame(source) : summariseDepths(source)),
    ...(cloud && summariseCloud(cloud)),
    ...(colors && { meanColor: computeMeanColor(colors) }),
  };
}

/** Without a camera, the lens is left out. */
function summariseFrame(frame: Frame): Record<string, unknown> {
  const { width, height, colorView } = frame;
  const { depthScale: _, ...lens } = frame.camera;
  return {
    points: countPoints(frame),
    width,
    height,
    medianDepth: computeMedianDepth(frame),
    hasColor: (colorView ?? frame).colors !== null,
    needsAlignment: colorView !== undefined,
    ...(!Number.isNaN(lens.fx) && lens),
  };
}

function summariseDepths(cloud: Cloud): Record<string, unknown> {
  const depths = cloud.positions.filter((_, i) => i % 3 === 2);
  const medianDepth = depths.length > 0 ? cloud.origin[2] + computeQuantile(depths, 0.5) : null;
  return { points: depths.length, medianDepth, hasColor: cloud.colors !== null };
}

function unprojectFrame(frame: Frame): Cloud | undefined {
  const pixels = findValidPixels(frame);
  return Number.isNaN(frame.camera.fx)
    ? undefined
    : createCloudFromPixels(frame, pixels, unprojectPixels(frame, pixels));
}
