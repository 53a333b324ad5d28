import { basename } from 'pathe';
import type { ScanHandle } from '../../client';
import { UNITS, type Units } from '../../data/cloud';
import type { InputErrors, Question } from '../../data/errors';
import { formatSize, formatUnits } from '../../data/quantities';
import type { Overrides } from '../../formats/datasets/entry';
import { COMMON_SCALES } from '../../formats/depth';
import { formatCount } from '../../report/plurals';
import { closeNotice, closeNoticesByTopic, showNotice } from './notices';
import { getState, type OverrideChoices, reportProblems, setState } from './state';

// What the page says of how files were read, and the other ways that it offers.

const MAX_LISTED_PATHS = 5;
const LABELS: Record<string, string> = {
  units: 'Units',
  depthScale: 'Depth scale',
  camera: 'Camera',
  rectified: 'Images',
  topic: 'Topic',
};
const QUESTION_TEXTS: Record<string, string> = {
  units: 'the units are unclear. How large is it?',
  depthScale: 'the depth scale is unclear. How far away is most of the scene?',
  camera: 'no camera file came with it. Drop one with the images, or choose the camera:',
  rectified: 'the camera file describes both raw and rectified images. Which are these?',
  topic: 'several topics would do. Which is to be read?',
};

/** A scan that was read from files. */
export type Reading = ScanHandle & { path: string };

function getPaths(files: { path: string }[]): string[] {
  return files.map(({ path }) => path);
}

/** Asks each kind of question once, for all the files that raised it, and again if the answer does not fit them. */
export function reportInputErrors(
  { problems, questions, cameras }: InputErrors & { cameras: string[] },
  answer: (overrides: Overrides, paths: string[]) => Promise<void>,
): void {
  const showQuestion = (group: Question[]): void => {
    const paths = getPaths(group);
    const choose = async (overrides: Overrides): Promise<void> => {
      setState({ problems: [] });
      reportProblems(problems);
      const problemCount = getState().problems.length;
      await answer(overrides, paths);
      if (getState().problems.length > problemCount) showQuestion(group);
    };
    showNotice({
      text: `${formatFileList(paths)}: ${QUESTION_TEXTS[group[0].option]}`,
      questionPaths: paths,
      persistent: true,
      choices: { groups: [listAnswers(group[0])], choose },
    });
  };
  setState({ cameras });
  reportProblems(problems);
  for (const group of Map.groupBy(questions, ({ option }) => option).values()) showQuestion(group);
}

export function showSkippedFiles(paths: string[] = []): void {
  closeNoticesByTopic('skipped');
  if (paths.length === 0) return;
  const text = `Skipped ${formatCount(paths.length, 'file')}: ${formatList(paths, MAX_LISTED_PATHS)}. To open a zip or a gallery file, drop it by itself.`;
  showNotice({ topic: 'skipped', text, persistent: true });
}

/** Files that are dropped again raise their questions afresh, if they still have any. */
export function closeQuestions(paths: string[]): void {
  const dropped = new Set(paths);
  for (const notice of getState().notices)
    if (notice.questionPaths?.every((path) => dropped.has(path))) closeNotice(notice);
}

/** Says how saved views were read, once for all that were read alike. A notice of anything unusual stays. */
export function showReadingNotices<T extends Reading>(
  readings: T[],
  change: (overrides: Overrides, readingGroup: T[]) => void,
): void {
  const group = Map.groupBy(readings, ({ units, calibration }) => units ?? calibration?.depthScale);
  closeNoticesByTopic('readings');
  for (const readingGroup of group.values()) {
    showNotice({
      topic: 'readings',
      text: `${formatFileList(getPaths(readingGroup))}: ${formatReading(readingGroup[0])}`,
      persistent: readingGroup[0].calibration
        ? !['camera', 'format'].includes(readingGroup[0].calibration.basis)
        : (readingGroup[0].units ?? 'm') !== 'm',
      choices: {
        groups: listAlternativeReadings(readingGroup[0]),
        choose: (overrides) => change(overrides, readingGroup),
      },
    });
  }
}

export function formatReading({ units, size = 0, calibration, thinnedFrom }: ScanHandle): string {
  const thinned = thinnedFrom ? ` Thinned from ${formatCount(thinnedFrom, 'point')}.` : '';
  if (!calibration && !units) return `Read from a recording, by its own calibration.${thinned}`;
  if (!calibration) return `Read in ${formatUnits(units)}, ${formatSize(size)} across.${thinned}`;
  return `Read with ${basename(calibration.camera)}, at ${calibration.depthScale} depth units a metre.${thinned}`;
}

export function listAlternativeReadings({ units, calibration }: ScanHandle): OverrideChoices['groups'] {
  if (!calibration && !units) return [];
  if (!calibration) {
    const names = Object.keys(UNITS) as Units[];
    const choices = names.map((name) => ({ title: name, overrides: { units: name }, current: name === units }));
    return [{ label: LABELS.units, choices }];
  }
  const cameras = [...new Set([calibration.camera, ...getState().cameras])].map((camera) => ({
    title: basename(camera),
    overrides: { camera },
    current: camera === calibration.camera,
  }));
  const scales = [...new Set([...COMMON_SCALES, calibration.depthScale])].map((depthScale) => ({
    title: `${depthScale} a metre`,
    overrides: { depthScale },
    current: depthScale === calibration.depthScale,
  }));
  return [
    { label: LABELS.camera, choices: cameras },
    { label: LABELS.depthScale, choices: scales },
  ];
}

function listAnswers({ option, candidates }: Question): OverrideChoices['groups'][number] {
  const presets = getState().cameras.map((camera) => ({ title: camera, overrides: { camera } }));
  const choices = candidates.map(({ value, metres = 0 }) => ({
    title: formatAnswer(option, value, metres),
    overrides: { [option]: value },
  }));
  return { label: LABELS[option], choices: option === 'camera' ? presets : choices };
}

function formatAnswer(option: string, value: unknown, metres: number): string {
  if (option === 'topic') return `${value}`;
  if (option === 'rectified') return value ? 'Rectified' : 'Raw';
  return `${formatSize(metres)} (${option === 'units' ? `in ${formatUnits(value)}` : `${value} a metre`})`;
}

export function formatList(names: string[], maxCount = 1): string {
  const others = names.length > maxCount ? ` and ${(names.length - maxCount).toLocaleString('en')} more` : '';
  return `${names.slice(0, maxCount).join(', ')}${others}`;
}

function formatFileList(paths: string[]): string {
  return formatList(paths.map((path) => basename(path)));
}
