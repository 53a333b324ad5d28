import type { Tracker, TrackReport } from '../../client';
import type { Vec3 } from '../../data/cloud';
import type { Job } from '../../data/job';
import type { Pose } from '../../data/pose';
import { getGallery } from '../store/engine';
import type { ScanItem } from '../store/state';
import type { SourceFrame } from './sources';

const TRAIL_FRAME_COUNT = 30;
/** About ten minutes of a live source. */
const MAX_KEPT_REPORTS = 10_000;
const MAX_CAMERA_TRAIL_LENGTH = 1000;

/** What a player remembers of consecutive frames. A seek, or another gallery, starts it afresh. */
export class TrackingSession {
  private tracker: Promise<Tracker> | undefined;
  private last: { position: number; gallery: ScanItem[] } | undefined;
  private reports: TrackReport[] = [];
  private cameraPoses: { place: string; pose: Pose }[] = [];
  /** By track id. */
  private names = new Map<number, string>();

  /** Call it before each frame. */
  advance(position: number, gallery: ScanItem[]): void {
    const step = position - (this.last?.position ?? Number.NaN);
    if (gallery !== this.last?.gallery || (step !== 0 && step !== 1)) this.reset();
    this.last = { position, gallery };
  }

  async track({ scan, stamp, frameId }: SourceFrame, job: Job): Promise<TrackReport> {
    const { position = 0, gallery = [] } = this.last ?? {};
    this.tracker ??= getGallery(gallery).then((source) => source.openTracker());
    const report = {
      ...(await (await this.tracker).track({ id: scan.id }, { ...job, stamp, frameId })),
      frame: position,
    };
    if (this.reports.at(-1)?.frame === position) this.reports.pop();
    if (this.reports.push(report) > MAX_KEPT_REPORTS) this.reports.shift();
    for (const { id, object } of report.objects) this.names.set(id, `${object}`);
    return report;
  }

  /** The object's centroids in the latest frames. */
  getTrail(trackId: number): Vec3[] {
    const latest = this.reports.slice(-TRAIL_FRAME_COUNT).flatMap(({ objects }) => objects);
    return latest.filter(({ id }) => id === trackId).map(({ centroid }) => centroid);
  }

  /** The tracks that have been seen, but not in the latest frame. */
  listLostTracks(): { id: number; name: string }[] {
    const visibleIds = new Set(this.reports.at(-1)?.objects.map(({ id }) => id));
    return [...this.names].flatMap(([id, name]) => (visibleIds.has(id) ? [] : { id, name }));
  }

  /** Returns the earlier poses in the same place. */
  addCameraPose(place: string, pose: Pose): Pose[] {
    const earlier = this.cameraPoses.filter((entry) => entry.place === place).slice(-MAX_CAMERA_TRAIL_LENGTH);
    this.cameraPoses = [...earlier, { place, pose }];
    return earlier.map((entry) => entry.pose);
  }

  /** As `cloudmatch track --json` prints them. */
  formatReports(): string {
    return this.reports.map((report) => `${JSON.stringify(report)}\n`).join('');
  }

  reset(): void {
    this.tracker?.then(({ close }) => close()).catch(() => undefined);
    this.tracker = undefined;
    this.reports = [];
    this.cameraPoses = [];
    this.names.clear();
  }
}
