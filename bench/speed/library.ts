import { type Entry, type FramePaths, getMainPath } from '../../src/formats/datasets/entry';
import { openEngine, readCloud, readFrame } from '../../src/node/index';
import { readEntries, takeEveryNth } from '../data';
import { type Timing, timeRepeatedly } from '../timing';
import type { Context } from './context';

/** The public calls with their default methods, from files to reports. */
export async function timeLibrary({ device }: Context): Promise<Timing[]> {
  const engine = await openEngine({ device });
  const [query, ...objects] = takeEveryNth(await readEntries('turntable', 'objects'), 5);
  const [frame, ...rooms] = takeEveryNth((await readEntries('rooms', 'frames')).slice(0, 39), 3);
  const readEntryCloud = (entry: Entry): ReturnType<typeof readCloud> => readCloud(getMainPath(entry));
  const readEntryFrame = ({ files }: Entry): ReturnType<typeof readFrame> => readFrame(files as FramePaths);
  const timings: Timing[] = [];
  const timeJob = async (job: string, work: () => Promise<unknown>): Promise<void> => {
    timings.push({ job, through: 'library', ...(await timeRepeatedly(work)) });
  };

  let gallery = await engine.openGallery();
  await timeJob(`enroll ${objects.length} turntable clouds`, async () => {
    await gallery.close();
    gallery = await engine.openGallery();
    await gallery.enroll(
      await Promise.all(objects.map(async (entry) => ({ scan: await readEntryCloud(entry), object: entry.object }))),
    );
  });
  await timeJob('recognize a cloud among them', async () => gallery.recognize(await readEntryCloud(query)));
  await timeJob('detect in a rooms frame', async () => gallery.detect(await readEntryFrame(frame)));
  await gallery.enroll(
    await Promise.all(rooms.map(async (entry) => ({ scan: await readEntryFrame(entry), place: entry.object }))),
  );
  await timeJob(`locate that frame among ${rooms.length}`, async () => gallery.locate(await readEntryFrame(frame)));
  await engine.close();
  return timings;
}
