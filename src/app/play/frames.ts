import { type ScanImage, VARIANTS } from '../../client';
import type { Cloud, Vec3 } from '../../data/cloud';
import type { InputErrors } from '../../data/errors';
import type { Job } from '../../data/job';
import type { Pose } from '../../data/pose';
import type { DetectionReport } from '../../report/answers';
import type { PlacedMesh } from '../image/draw-meshes';
import { loadMeshSamples } from '../scene/meshes';
import { getTint } from '../scene/segments';
import { engine, getGallery, releaseScans } from '../store/engine';
import type { QueryConfig } from '../store/query-config';
import { createRanking, rankScans } from '../store/ranking';
import type { Ranking, ScanItem } from '../store/state';
import type { FrameSource, SourceFrame } from './sources';
import type { TrackingSession } from './tracking';

const LISTED_MATCH_COUNT = 3;

export interface FrameMode {
  showCloud: boolean;
  /** Otherwise each frame is searched afresh. */
  isTracking: boolean;
}

interface FrameRequest extends FrameMode {
  source: FrameSource;
  session: TrackingSession;
  position: number;
}

export interface FrameObject extends DetectionReport {
  /** Of its track. */
  id?: number;
  /** The matched view. Undefined for what is unknown. */
  item?: ScanItem;
  /** Its name, with the id of its track. */
  label?: string;
  tint: Vec3;
  trail: Vec3[];
}

interface FrameAnswer {
  /** Known objects come first and in a fixed order, so that their rows do not move from frame to frame. */
  objects: FrameObject[];
  lostTracks: { id: number; name: string }[];
  place?: Ranking & { trail: Pose[] };
  /** Of recognition alone. */
  milliseconds: number;
}

export interface FrameResult extends FrameAnswer {
  /** Null for a cloud. */
  image: ScanImage | null;
  /** Only if it was requested, or there is no image. */
  cloud?: Cloud;
  meshes: PlacedMesh[];
}

/** Has no result for a frame that cannot be read. */
export async function recognizeFrame(
  request: FrameRequest,
  config: QueryConfig,
  outerJob: Job,
): Promise<InputErrors & { result?: FrameResult }> {
  const { source, session, position, showCloud } = request;
  // Only the first frame reports progress, since it waits for the gallery to be prepared.
  const job = position === 0 ? outerJob : { signal: outerJob.signal };
  session.advance(position, config.gallery);
  const { frame, ...errors } = await source.read(position, job);
  if (!frame) return errors;
  const { id } = frame.scan;
  try {
    const image = await engine.getImage({ id });
    const recognize = VARIANTS[config.method].domain === 'places' ? locateFrame : findObjects;
    const answer = await recognize(frame, request, config, job);
    const cloud = showCloud || !image ? await engine.getCloud({ id }, job) : undefined;
    const meshes = await Array.fromAsync(answer.objects, async ({ item, pose, tint }) => {
      const samples = item && (await loadMeshSamples(config.gallery, item));
      return samples && pose ? [{ samples, pose, tint }] : [];
    });
    return { ...errors, result: { ...answer, image, cloud, meshes: meshes.flat() } };
  } finally {
    releaseScans([frame.scan]);
  }
}

async function findObjects(
  frame: SourceFrame,
  { session, isTracking }: FrameRequest,
  { gallery }: QueryConfig,
  job: Job,
): Promise<FrameAnswer> {
  const [source, start] = [await getGallery(gallery), performance.now()];
  const reports: (DetectionReport & { id?: number })[] = isTracking
    ? (await session.track(frame, job)).objects
    : (await source.detect({ id: frame.scan.id }, { ...job, allowEmpty: true })).objects.sort(
        (a, b) => Number(!a.object) - Number(!b.object) || (a.object ?? '').localeCompare(b.object ?? ''),
      );
  const milliseconds = performance.now() - start;
  const objects = reports.map((report, index): FrameObject => {
    const { id, object, category, view } = report;
    return {
      ...report,
      item: gallery.find((item) => item.object === object && item.category === category && item.name === view),
      label: object === null ? undefined : id ? `${object} #${id}` : object,
      tint: getTint(id ? id - 1 : index),
      trail: id ? session.getTrail(id) : [],
    };
  });
  return { objects, lostTracks: isTracking ? session.listLostTracks() : [], milliseconds };
}

async function locateFrame(
  { scan }: SourceFrame,
  { session }: FrameRequest,
  { gallery, ...options }: QueryConfig,
  job: Job,
): Promise<FrameAnswer> {
  const [source, start] = [await getGallery(gallery), performance.now()];
  const reports = await rankScans(source, [scan], { ...options, ...job, top: LISTED_MATCH_COUNT, detailed: true });
  const ranking = createRanking(
    reports.filter((report) => report !== null),
    gallery,
    performance.now() - start,
  );
  const { cameraPose, lists, milliseconds } = ranking;
  const trail = cameraPose && lists[0][0] ? session.addCameraPose(lists[0][0].item.object, cameraPose) : [];
  return { objects: [], lostTracks: [], place: { ...ranking, trail }, milliseconds };
}
