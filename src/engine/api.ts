// The library's calls. Arguments and answers are plain data, so remote.ts carries them across a port unchanged.
import type { Cloud as Points } from '../data/cloud';
import type { InputErrors, Notice, Problem } from '../data/errors';
import type { ColorFrame } from '../data/frame';
import type { ListedView, ViewId, ViewLabel } from '../data/gallery';
import type { Job } from '../data/job';
import type { MeshCloud } from '../data/mesh';
import type { Pose } from '../data/pose';
import type { Bounds } from '../data/regions';
import type { Domain, Label } from '../data/view';
import type { Entry, Overrides } from '../formats/datasets/entry';
import type { Split } from '../formats/datasets/splits';
import type { GalleryStore } from '../gallery/store';
import type { ImportResult } from '../gallery/transfer';
import type { KernelTime } from '../gpu/kernel-profiler';
import type { Explanation } from '../methods/explanation';
import type { DetectOptions as MethodDetectOptions } from '../methods/method';
import type { Projection } from '../methods/projection';
import type { Settings } from '../methods/settings';
import type { MethodName, ObjectMethod, PlaceMethod } from '../methods/table';
import type { NormalizedView } from '../preprocessing/normalize';
import type { DetectionReport, MatchReport, ObjectReport, PlaceReport, SceneReport } from '../report/answers';
import type { BenchmarkRow } from './benchmark/benchmark';
import type { Crop } from './crop';
import type { DescribeOptions, Features } from './describe';
import type { Evaluation } from './evaluation/evaluation';
import type { ParameterName, ParameterSweep } from './evaluation/sweeps';
import type { LiveOptions, TrackOptions } from './live/api';
import type { Embedding, MapPoint } from './map/embedding';
import type { LabelOutlier } from './map/label-outliers';
import type { PoseEvaluation, PoseEvaluationOptions, PoseTargetId } from './poses/api';
import type { RecordedScan, RecordingFrames, RecordingOptions } from './recording-api';
import type { Port } from './remote';
import type { FileSource, Frame, Mesh, Scan } from './scans';
import type { MeshScene, MeshSceneOptions } from './simulate-scene';
import type { Thumbnail } from './thumbnail';
import type { FrameOptions, TrackerOptions, TrackReport } from './tracking/api';

export interface EngineOptions {
  /** The caller's own device. The engine neither replaces nor destroys it. */
  device?: GPUDevice;
  /** Receives what was assumed or recovered from: inferred units, a software adapter, a lost device. */
  onNotice?: (line: string) => void;
  /** Receives the same notices as data. */
  onDiagnostic?: (notice: Notice) => void;
  /** In a browser, starts a worker that calls `serveEngine`. A streaming data set is decoded there. */
  createWorker?: () => Port & { terminate(): void };
}

/** A scan that the engine holds, with how its files were read. Calls take it, or just its `id`, instead of the scan. */
export interface ScanHandle extends Label, Pick<NormalizedView, 'units' | 'size' | 'calibration' | 'thinnedFrom'> {
  /** Negative, so that it differs from every stored view's. */
  id: number;
  domain: Domain;
  name: string;
  pointCount: number;
  /** Set for a mesh. */
  triangleCount?: number;
  /** Camera to map, for a frame of a place that came with it. */
  cameraPose?: Pose;
  /** A frame's width divided by that of its colour image as it was recorded, where they differ. */
  colorScale?: number;
  /** It shows several objects, uncut. */
  scene?: boolean;
  /** Of its main file. */
  path?: string;
  /** Among its data set's entries. */
  index?: number;
  split?: Split;
}

export type ScanInput<Kind extends Scan = Scan> = Kind | Pick<ScanHandle, 'id'>;

/** A scan of an object that is cut out, or a whole frame of a place. A handle keeps its own label where none is given. */
export type LabelledScan = { view?: string } & (
  | ({ scan: ScanInput; object: string; category?: string } & ObjectViewOptions)
  | ({ scan: ScanInput; place: string } & PlaceViewOptions)
  | { scan: Mesh; category?: string }
  | ({ scan: Pick<ScanHandle, 'id'>; category?: string } & ObjectViewOptions & PlaceViewOptions)
);

export interface PlaceViewOptions {
  /** Takes the frame into the place's map, in metres. By default, the pose that a data set gave the handle. */
  cameraPose?: Pose;
}

export interface ObjectViewOptions {
  /** A column and row of an uncut frame. The object at that pixel is cut out. */
  at?: [x: number, y: number];
  /** Takes the object's own frame into the scan's, in metres. */
  objectPose?: Pose;
}

/** A file with its relative path, in a browser's worker. In Node, a file or directory, or the files of one scan. */
export type DatasetInput = { path: string; file: Blob } | string | Entry['files'];

export interface DatasetOptions extends Job {
  /** By default a frame without a mask shows a place, and any other scan an object. */
  domain?: Domain;
  /** Whether the scans are scenes. `auto` decides for each. */
  scene?: boolean | 'auto';
  overrides?: Overrides;
  overridesByPath?: Record<string, Overrides>;
  /** Lists only the entries with these main paths. */
  paths?: string[];
  /** Omits the entries of this split, unless there are no others. */
  skip?: Split;
  /** Splits the Washington data set by the paper's protocol, with every nth frame. */
  protocolStep?: number;
  /** Each `read` also starts decoding the next batch, and its scans keep their images. */
  streaming?: boolean;
  /** Whether a file with faces is a mesh, or only its vertices. By default it is one for enrolling, and in a gallery split. */
  meshes?: boolean;
  /** Lists the entries in the order of the times in their file names, if all have one. */
  chronological?: boolean;
}

/** Clouds and frames that have been found, and are read on demand. */
export interface Dataset {
  entries: (Label & Pick<ScanHandle, 'name' | 'path' | 'split'>)[];
  /** Of finding the entries. */
  problems: Problem[];
  /** The paths of the files within directories and archives that were ignored. */
  skipped?: string[];
  /** The names of the camera presets, which answer a question about `camera`. */
  cameras: string[];
  /** Reads all entries, or `count` from `start`. One that cannot be read is a problem, and has no scan. */
  read(options?: Job & { start?: number; count?: number }): Promise<InputErrors & { scans: ScanHandle[] }>;
  close(): Promise<void>;
}

export interface Recording extends RecordingFrames {
  /** As `read`, but the engine holds the scan, as a scene or a place, until `releaseScans`. */
  hold(options?: Job & { index?: number; domain?: Domain }): Promise<RecordedScan<ScanHandle> | null>;
}

export interface QueryOptions<Method = MethodName> extends Job {
  method?: Method;
  /** Override the gallery's. */
  settings?: Partial<Settings>;
}

export interface RankOptions<Method> extends QueryOptions<Method> {
  /** How many matches to list. All, by default. */
  top?: number;
  /** Adds `viewId` to each match. */
  detailed?: boolean;
}

export interface BatchOptions extends Job {
  /** Receives the error of each bad scan, and the call continues with the others. Without it, the call rejects. */
  onProblem?: (problem: Problem) => void;
}

export interface EnrollOptions extends BatchOptions {
  /** They become the gallery's. */
  settings?: Partial<Settings>;
  /** The methods whose descriptors are stored at once, instead of the default's. */
  methods?: string[];
  /** A view that its directories label joins the gallery's one object of that name, whatever its category or case. */
  joinNamesakes?: boolean;
  /** Adds `skipped` and `addedViews` to the answer. */
  detailed?: boolean;
}

export interface Enrollment {
  views: number;
  added: number;
  /** How many the gallery held already. */
  skipped?: number;
  /** Each with the main path of its scan, if that was read from a data set. */
  addedViews?: (ListedView & { path?: string })[];
}

export interface DetectOptions extends MethodDetectOptions {
  /** As `objects`, under the command line's name. It may be a single name. */
  object?: string | string[];
  /** Looks only inside this box. */
  crop?: Crop;
  /** Makes a PNG of each pixel's object, for a frame. True adds it to the answer's `images`; in Node, a path saves it. */
  labels?: boolean | string;
  /** Likewise, a PNG of the frame with its objects marked. */
  picture?: boolean | string;
  /** Adds `labels`, and to each object its `ranking`. */
  detailed?: boolean;
  /** Adds `layout`, for drawing the scene. Its handles are the caller's to release. */
  layout?: boolean;
  /** Segments the scene even if the gallery holds no objects. */
  allowEmpty?: boolean;
}

export type { Bounds };

/** What a viewer needs to draw a scene. */
export interface SceneLayout {
  cloud: Points;
  /** Some points of the objects, to frame the camera on. */
  anchor: Points;
  /** Of the whole scene, upright on its supporting plane. */
  bounds: Bounds;
  /** In the order of the answer's `objects`. */
  segments: { scan: ScanHandle; bounds: Bounds }[];
}

/** PNG files. In `labels`, a pixel is its object's index into `objects` plus 1, or 0. */
export type SceneImages = Partial<Record<'labels' | 'picture', Uint8Array>>;

export interface DetailedSceneReport extends SceneReport {
  objects: (DetectionReport & { ranking?: ObjectReport })[];
  /** For each point of the scan, an index into `objects`, or −1. */
  labels?: Int32Array;
  images?: SceneImages;
  layout?: SceneLayout;
}

/** A match of a `detailed` answer, which is explained at its own pose. With only an id, the view is aligned first. */
export type MatchInput = Partial<MatchReport> & { viewId: ViewId };

export type ScanImage = Pick<ColorFrame, 'width' | 'height' | 'colors' | 'camera'>;

export interface MeshSamples {
  cloud: Points;
  normals: Float32Array;
  /** The distance between neighbouring samples, in metres. */
  spacing: number;
}

export interface EvaluateOptions extends BatchOptions {
  /** Of one domain. By default `patches`, or `landmarks` if the gallery holds only places. */
  methods?: MethodName[];
  settings?: Partial<Settings>;
  /** Keeps each distance matrix, and the curves computed from it. */
  detailed?: boolean;
}

export interface QueryTiming {
  /** Wall-clock time from the points to the answer. */
  milliseconds: number;
  /** Null where the device has no timestamp queries. */
  kernels: KernelTime[] | null;
}

/** The engine holds `scan` until `releaseScans`. The other fields are the options of `Tracker.track`. */
export interface LiveFrame extends Pick<FrameOptions, 'stamp' | 'frameId' | 'target'> {
  scan: ScanHandle;
}

/** A camera's topics, through a rosbridge server. A connection that drops is opened again. */
export interface LiveSource {
  /** Waits for a frame that has not been read, and gives the newest. */
  read(options?: Job): Promise<LiveFrame>;
  /** Sends a report on the topic of the option `publish`, unless the connection is down. */
  publish(report: TrackReport): Promise<void>;
  close(): Promise<void>;
}

/** Takes one frame at a time, and holds all the state of tracking. */
export interface Tracker {
  /** A call that fails or is aborted leaves the tracker as it was. */
  track(scan: ScanInput, options?: FrameOptions): Promise<TrackReport>;
  close(): Promise<void>;
}

/** Labelled views that answer queries. */
export interface ReadonlyGallery {
  /** Names an object that is cut out: a cloud of its own, or a frame with a mask. */
  recognize(scan: ScanInput, options?: RankOptions<ObjectMethod>): Promise<ObjectReport>;
  /** Names several objects in one batch, which is faster than one by one. */
  recognize(scans: ScanInput[], options?: RankOptions<ObjectMethod>): Promise<ObjectReport[]>;
  recognize(scans: ScanInput[], options: RankOptions<ObjectMethod> & BatchOptions): Promise<(ObjectReport | null)[]>;
  /** Finds and names the objects in an uncut frame or cloud. */
  detect(scan: ScanInput, options?: DetectOptions): Promise<DetailedSceneReport>;
  /** Names the place that a frame shows. */
  locate(frame: ScanInput<Frame>, options?: RankOptions<PlaceMethod>): Promise<PlaceReport>;
  locate(frames: ScanInput<Frame>[], options?: RankOptions<PlaceMethod>): Promise<PlaceReport[]>;
  locate(frames: ScanInput<Frame>[], options: RankOptions<PlaceMethod> & BatchOptions): Promise<(PlaceReport | null)[]>;
  /** Follows the named objects through the frames of one camera. */
  openTracker(options?: TrackerOptions): Promise<Tracker>;
  /** Runs a new tracker on a recording, or on the `ws://` address of a rosbridge server until `signal` aborts. */
  track(source: DatasetInput | DatasetInput[], options?: TrackOptions & BatchOptions): Promise<{ frames: number }>;
  /** The keypoints, correspondences and errors behind some matches. `scan` may be the `{id}` of a gallery view. */
  explain(scan: ScanInput, matches: MatchInput[], options?: QueryOptions): Promise<Explanation>;
  /** Which parts of each matched view the scan confirms, hides and contradicts. `scene` is what `scan` was cut from. */
  projectMatches(scan: ScanInput, matches: MatchInput[], options?: Job & { scene?: ScanInput }): Promise<Projection>;
  /** Dense samples of a view's surface, for drawing it. Null if the view is not a mesh. */
  sampleMesh(viewId: ViewId): Promise<MeshSamples | null>;
  /** Scores methods on labelled queries. With none, each view is matched against all the others. */
  evaluate(queries?: LabelledScan[], options?: EvaluateOptions): Promise<Evaluation<MethodName>>;
  /** The recognition rate of places at each value of one of the paper's parameters. */
  sweep(
    queries: LabelledScan[],
    parameter: ParameterName,
    options?: Omit<QueryOptions, 'method'>,
  ): Promise<ParameterSweep>;
  /** Embeds the views of the method's domain in a plane, in their listed order. */
  computeMap(options?: QueryOptions): Promise<Embedding>;
  /** Null for a scan that cannot be compared with the views. */
  projectOntoMap(scan: ScanInput, map: Embedding, options?: QueryOptions): Promise<MapPoint | null>;
  /** Compares every two views, and lists duplicates and those that resemble another label more than their own. */
  findLabelOutliers(options?: QueryOptions): Promise<LabelOutlier[]>;
  /** Times one query and its kernels. Nothing else may use the engine meanwhile. */
  profile(scan: ScanInput, options?: QueryOptions & { scene?: boolean }): Promise<QueryTiming>;
  /** Releases its GPU buffers, once the calls made so far have ended. */
  close(): Promise<void>;
}

/** Labelled views of objects and places, in a store. */
export interface Gallery extends ReadonlyGallery {
  /** Adds all of the views, or none if one is bad. Those that the gallery holds already are skipped. */
  enroll(views: LabelledScan | LabelledScan[], options?: EnrollOptions): Promise<Enrollment>;
  list(): Promise<({ view: string } & (Label | ({ place: string } & PlaceViewOptions)))[]>;
  /** A gallery file, which the page and the command line open too. */
  toBytes(): Promise<Uint8Array<ArrayBuffer>>;
  /** The views with their ids, and the settings. This and the calls below do not wait for queued calls. */
  listViews(): Promise<{ views: ListedView[]; settings: Settings }>;
  relabel(ids: ViewId[], label: Partial<Label>): Promise<void>;
  /** Undoes `relabel`: gives views the names and labels that `listViews` gave for them before. */
  restoreLabels(views: (ViewLabel & { id: ViewId })[]): Promise<void>;
  remove(ids: ViewId[]): Promise<void>;
  /** Replaces the gallery's settings. Those that are not given return to their defaults. */
  configure(settings: Partial<Settings>): Promise<void>;
  /** A gallery file of all the views, or of `ids`. `settings` override the gallery's in the file. */
  export(options?: Job & { ids?: ViewId[]; settings?: Partial<Settings> }): Promise<Blob>;
  /** Adds the intact views of a gallery file. `problems` names the damaged ones. */
  merge(file: Exclude<FileSource, string>, options?: Job): Promise<ImportResult>;
  /** As the engine's, and the sizes of this gallery's objects help to infer units. */
  openDataset(inputs: DatasetInput[], options?: DatasetOptions & { enrolling?: boolean }): Promise<Dataset>;
  /** Handles of a domain's views, which outlast edits of the gallery. */
  holdViews(domain: Domain, options?: Job): Promise<ScanHandle[]>;
  drawThumbnail(id: ViewId): Promise<Thumbnail>;
}

/** What a simulated Kinect saw. No query is among the views. */
export interface Simulation {
  /** Five objects and three rooms, ready to enrol. */
  views: LabelledScan[];
  queries: {
    /** The polka dot mug, with a mask. */
    object: Frame;
    /** That mug, the tea box and the lime soda can on a table. */
    scene: Frame;
    /** The kitchen. */
    place: Frame;
  };
}

export type ExampleName = 'demo' | 'evaluation' | 'samples';

/** A GPU device with Cloudmatch's shaders. Queries and enrolments on it run in the order they were made. */
export interface Engine {
  getAdapter(): Promise<{ name: string; software: boolean }>;
  /**
   * With nothing, an empty gallery in memory. With a gallery file's contents, a copy of that in memory. With a path, in
   * Node, the file itself: enrolling adds to it, and creates it unless `create` is false.
   */
  openGallery(file?: FileSource | GalleryStore, options?: { create?: boolean }): Promise<Gallery>;
  /** Exactly these views, none skipped or refused, as an evaluation needs. Its calls have a queue of their own. */
  openViews(views: LabelledScan[], options?: Job): Promise<ReadonlyGallery>;
  /** Finds the clouds and frames among files, labelled by their directories or by a table. */
  openDataset(inputs: DatasetInput[], options?: DatasetOptions): Promise<Dataset>;
  /** Opens a bag, an MCAP file, a ROS 2 bag's directory, or a directory or table of frames. */
  openRecording(inputs: DatasetInput | DatasetInput[], options?: RecordingOptions): Promise<Recording>;
  /** Finds the targets of a set in the BOP layout, and scores their poses. */
  evaluatePoses(inputs: DatasetInput | DatasetInput[], options?: PoseEvaluationOptions): Promise<PoseEvaluation>;
  /** The frame and the mesh, in metres, of one of `evaluatePoses`' outcomes. */
  readPoseTarget(inputs: DatasetInput | DatasetInput[], target: PoseTargetId): Promise<{ frame: Frame; mesh: Mesh }>;
  /** Connects to the `ws://` address of a rosbridge server, and to nothing else. */
  openLive(url: string, options?: LiveOptions): Promise<LiveSource>;
  /** A simulated recording: a pan around a table, or around each room. */
  simulateSequence(domain: Domain): Promise<Dataset>;
  /** Labelled scans for trying the library. `samples` are downloaded, and the others simulated. */
  loadExample(name: ExampleName, domain: Domain, options?: Job): Promise<Record<'gallery' | 'queries', ScanHandle[]>>;
  /** Keeps a scan until it is released, so that it crosses a port, is normalised and is described only once. */
  holdScan(scan: ScanInput, options?: Job & Pick<DatasetOptions, 'domain' | 'scene'>): Promise<ScanHandle>;
  /** Holds the points of a scan whose flag is 1 as a scan of their own. */
  extractPoints(scan: ScanInput, flags: Uint8Array, name: string, options?: Job): Promise<ScanHandle>;
  releaseScans(scans: Pick<ScanHandle, 'id'>[]): Promise<void>;
  /** The points of a scan. For a handle, they are those that `labels` and `flags` refer to. A mesh's come with it. */
  getCloud(scan: ScanInput, options?: Job): Promise<Points & Partial<MeshCloud>>;
  /** Null for a cloud. A frame without colour is shaded by depth. */
  getImage(scan: ScanInput): Promise<ScanImage | null>;
  exportCloud(scan: ScanInput, format: 'pcd' | 'ply', options?: Job): Promise<Blob>;
  drawThumbnail(scan: ScanInput): Promise<Thumbnail>;
  /** Normals, keypoints and descriptors. Nothing is thinned or inferred: a cloud without `units` is in metres. */
  describe(scan: Scan, options?: DescribeOptions): Promise<Features>;
  /** Views and queries from a simulated Kinect, for trying the library. */
  simulate(options?: Pick<Job, 'signal'>): Promise<Simulation>;
  /** A simulated Kinect's frame of meshes in clutter, with their true poses. Without `meshes`, of a plain bracket. */
  simulateScene(meshes?: ScanInput<Mesh>[], options?: MeshSceneOptions): Promise<MeshScene>;
  /** Times each stage on simulated data. */
  benchmark(options?: Job): Promise<BenchmarkRow[]>;
  /** Frees the device and all galleries, once the calls made so far have ended. */
  close(): Promise<void>;
}
