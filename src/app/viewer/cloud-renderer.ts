import { BufferGeometry, Matrix4, Points, ShaderMaterial, Vector3, Vector4, WebGLRenderer } from 'three';
import type { Vec3 } from '../../data/cloud';
import type { Size } from '../shell/use-size';
import { AccumulationBuffer } from './accumulation-buffer';
import type { ColorScheme } from './colouring';
import { FrameThrottle } from './frame-throttle';
import { LayerGeometry } from './layer-geometry';
import type { Pane, PickedPoint, Pixel } from './layers';
import { OrbitCamera } from './orbit-camera';
import { type PickTarget, pickPoint } from './picking';
import fragmentShader from './shaders/dots.frag?raw';
import vertexShader from './shaders/dots.vert?raw';
import { getLayerToPane, getPaneToWorld, getPointPosition, sampleWorldPoints } from './transforms';

/** Of the main thread's time, for gathering and painting slices. */
const FRAME_BUDGET_MS = 25;
const MIN_POINT_PIXELS = 1.5;

export interface RenderOptions {
  /** A factor on the usual size. */
  pointSize: number;
  eyeDome: boolean;
  normals: boolean;
}

/**
 * Draws panes side by side, through one camera, so that they turn together and share a scale. After each change it
 * draws as many slices of the clouds as fit in a frame, and it adds the rest in the frames that follow.
 */
export class CloudRenderer {
  readonly orbit: OrbitCamera;
  private readonly renderer: WebGLRenderer;
  private readonly buffer: AccumulationBuffer;
  private readonly throttle: FrameThrottle;
  private readonly uniforms = { metres: { value: 1 }, minPixels: { value: 1 }, viewHeight: { value: 1 } };
  private readonly pointMaterial = new ShaderMaterial({ vertexShader, fragmentShader, uniforms: this.uniforms });
  private panes: { toWorld: Matrix4; sample: Vector3[]; layers: LayerGeometry[] }[] = [];
  private size: Size = { width: 0, height: 0 };
  private options: RenderOptions = { pointSize: 1, eyeDome: false, normals: false };
  private nextSlice = 0;
  private frameRequestId = 0;

  constructor(
    canvas: HTMLCanvasElement,
    /** Called after each frame: the first since a change, the last, or both. */
    private readonly onDraw: (complete: boolean) => void,
  ) {
    // Once it has a context, resizing a canvas waits for the GPU.
    Object.assign(canvas, toDevicePixels(canvas.getBoundingClientRect()));
    this.renderer = new WebGLRenderer({ canvas, alpha: true, depth: false });
    Object.assign(this.renderer, { autoClear: false, sortObjects: false });
    // Checking waits for the compiler, which stalls the page.
    this.renderer.debug.checkShaderErrors = import.meta.env.DEV;
    this.buffer = new AccumulationBuffer(this.renderer);
    this.throttle = new FrameThrottle(this.renderer.getContext() as WebGL2RenderingContext);
    this.orbit = new OrbitCamera(canvas, () => this.redraw());
    canvas.addEventListener('webglcontextrestored', () => this.redraw());
    this.warmUp();
  }

  get metresPerPixel(): number {
    return this.orbit.heightAtPivot / this.size.height;
  }

  /** From left to right. Clouds that are shown again are not uploaded again. */
  setPanes(panes: Pane[], colorScheme: ColorScheme): void {
    const unused = new Set(this.panes.flatMap(({ layers }) => layers));
    this.panes = panes.map((pane) => {
      const toWorld = getPaneToWorld(pane);
      const layers = pane.layers.map((layer) => {
        const parts = [
          layer,
          getLayerToPane(layer).premultiply(toWorld),
          colorScheme.createColorizer(layer, pane),
        ] as const;
        const reused = [...unused].find((drawn) => drawn.layer.cloud === layer.cloud);
        return reused && unused.delete(reused)
          ? reused.update(...parts)
          : new LayerGeometry(...parts, this.pointMaterial);
      });
      return { toWorld, sample: sampleWorldPoints(pane), layers };
    });
    for (const drawn of unused) drawn.dispose();
    this.reframe();
  }

  resize(size: Size): void {
    this.size = size;
    this.reframe();
  }

  setOptions(options: RenderOptions): void {
    this.options = options;
    this.redraw();
  }

  project(pane: number, position: Vec3): Pixel | null {
    if (pane >= this.panes.length) return null;
    const toScreen = this.toScreen(pane).multiply(this.panes[pane].toWorld);
    const { x, y, w } = new Vector4(...position, 1).applyMatrix4(toScreen);
    return w > this.orbit.camera.near ? [x / w, y / w] : null;
  }

  /** A direction in a pane's coordinates, as the camera sees it: right, up and towards it. */
  toCameraDirection(pane: number, direction: Vec3): Vec3 {
    const rotated = new Vector3(...direction).transformDirection(this.panes[pane]?.toWorld ?? new Matrix4());
    return rotated.transformDirection(this.orbit.camera.matrixWorldInverse).toArray();
  }

  getPaneAt([x]: Pixel): number {
    return Math.min(this.panes.length - 1, Math.floor((x * this.panes.length) / this.size.width));
  }

  listPickTargets(pane: number): PickTarget[] {
    return this.panes[pane].layers.map(({ layer, matrix, dotSize }) => ({
      positions: layer.cloud.positions,
      toScreen: this.toScreen(pane).multiply(matrix),
      dotRadius: (0.5 * dotSize * this.options.pointSize * this.size.height) / this.orbit.getHeightAt(1),
    }));
  }

  async pick(pixel: Pixel): Promise<PickedPoint | null> {
    const pane = this.getPaneAt(pixel);
    const { layers } = this.panes[pane];
    const found = await pickPoint(this.listPickTargets(pane), pixel);
    return found && { ...found, pane, position: getPointPosition(layers[found.layer].layer, found.point) };
  }

  pivotOn({ pane, position }: PickedPoint): void {
    this.orbit.pivotOn(new Vector3(...position).applyMatrix4(this.panes[pane].toWorld));
  }

  /** Passes the canvas to the callback once every point is drawn. It holds its picture only during that call. */
  capture(use: (canvas: HTMLCanvasElement) => void): void {
    if (this.frameRequestId) return void requestAnimationFrame(() => this.capture(use));
    this.present();
    use(this.renderer.domElement);
  }

  dispose(): void {
    cancelAnimationFrame(this.frameRequestId);
    this.frameRequestId = 0;
    for (const drawn of this.panes.flatMap(({ layers }) => layers)) drawn.dispose();
    for (const part of [this.orbit, this.buffer, this.pointMaterial, this.renderer]) part.dispose();
  }

  /** Browsers allow only a few contexts. Releasing one waits for the GPU. */
  loseContext(): void {
    this.renderer.forceContextLoss();
  }

  /** First use makes blocking GPU queries. A frame later they would queue behind the page's own drawing. */
  private warmUp(): void {
    const emptyGeometry = new BufferGeometry().setFromPoints([]);
    this.buffer.clear();
    this.renderer.render(
      Object.assign(new Points(emptyGeometry, this.pointMaterial), { frustumCulled: false }),
      this.orbit.camera,
    );
    this.buffer.present(this.orbit.camera, 0);
    emptyGeometry.dispose();
  }

  private toScreen(pane: number): Matrix4 {
    const { projectionMatrix, matrixWorldInverse } = this.orbit.camera;
    const [width, height] = [this.size.width / this.panes.length, this.size.height];
    const viewport = new Matrix4()
      .makeScale(width / 2, -height / 2, 1)
      .setPosition((pane + 0.5) * width, height / 2, 0);
    return viewport.multiply(projectionMatrix).multiply(matrixWorldInverse);
  }

  private get isEmpty(): boolean {
    return this.panes.length * this.size.width * this.size.height === 0;
  }

  private reframe(): void {
    if (this.isEmpty) return;
    const samples = this.panes.map(({ sample }) => sample);
    this.orbit.frame(samples, this.size.width / this.panes.length / this.size.height);
  }

  private redraw(): void {
    this.nextSlice = 0;
    this.requestFrame();
  }

  private requestFrame(): void {
    this.frameRequestId ||= requestAnimationFrame(() => {
      this.frameRequestId = 0;
      if (this.isEmpty) return;
      if (this.throttle.isReady()) this.drawFrame();
      else this.requestFrame();
    });
  }

  private drawFrame(): void {
    const slices = Math.max(...this.panes.flatMap(({ layers }) => layers.map(({ sliceCount }) => sliceCount)));
    const deadline = performance.now() + FRAME_BUDGET_MS;
    const first = this.nextSlice === 0;
    if (first) this.beginImage();
    let points = 0;
    do points += this.drawSlices(this.nextSlice++);
    while (this.nextSlice < slices && points < this.throttle.pointBudget && performance.now() < deadline);
    this.present();
    this.throttle.recordSubmission(points);
    const complete = this.nextSlice >= slices;
    if (!complete) this.requestFrame();
    if (first || complete) this.onDraw(complete);
  }

  private present(): void {
    const { eyeDome, pointSize } = this.options;
    const dotPixels = (this.panes[0].layers[0].dotSize * pointSize) / this.metresPerPixel;
    const radius = Math.min(10, Math.max(MIN_POINT_PIXELS, dotPixels)) / this.size.height;
    this.buffer.present(this.orbit.camera, eyeDome ? radius : 0);
  }

  private beginImage(): void {
    const { renderer, uniforms } = this;
    const { width, height } = toDevicePixels(this.size);
    if (renderer.domElement.width !== width || renderer.domElement.height !== height) {
      renderer.setSize(width, height, false);
    }
    uniforms.viewHeight.value = height;
    uniforms.minPixels.value = Math.max(1, MIN_POINT_PIXELS * this.options.pointSize * devicePixelRatio);
    this.buffer.clear();
  }

  /** One slice of each layer. Returns the number of points drawn. */
  private drawSlices(index: number): number {
    let points = 0;
    for (const [pane, { layers }] of this.panes.entries()) {
      this.buffer.bindPane(pane, this.panes.length);
      for (const drawn of layers.filter(({ sliceCount }) => index < sliceCount)) {
        const slice = drawn.getSlice(index);
        this.uniforms.metres.value = drawn.dotSize * this.options.pointSize;
        this.pointMaterial.uniformsNeedUpdate = true;
        this.renderer.render(slice, this.orbit.camera);
        points += slice.geometry.getAttribute('position').count;
        const normalLines = index === 0 && this.options.normals && drawn.normals();
        if (normalLines) this.renderer.render(normalLines, this.orbit.camera);
      }
    }
    return points;
  }
}

function toDevicePixels({ width, height }: Size): Size {
  return { width: Math.ceil(width * devicePixelRatio) || 1, height: Math.ceil(height * devicePixelRatio) || 1 };
}
