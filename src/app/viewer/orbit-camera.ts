import { MOUSE, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { computeQuantile } from '../../data/lists';

const FIELD_OF_VIEW = 26;
const HALF_HEIGHT = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
/** The fraction of a pane that a fitted cloud fills, and the fraction of its points that count, to skip outliers. */
const FILL = { width: 0.8, height: 0.62, points: 0.98 };
const MIN_DISTANCE = 1e-3;
const FRONT = new Vector3(0, 0, 1);

/** A camera that turns about a pivot. It keeps the clouds fitted until the user moves it. */
export class OrbitCamera {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls: OrbitControls;
  private samples: Vector3[][] = [];
  /** The distance from which everything was last in view. */
  private fittedDistance = 1;
  private movedByUser = false;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.mouseButtons.MIDDLE = MOUSE.PAN;
    this.controls.addEventListener('change', () => this.updateProjection(true));
  }

  /** The view's height at the pivot, in metres. */
  get heightAtPivot(): number {
    return this.getHeightAt(this.controls.getDistance());
  }

  getHeightAt(depth: number): number {
    return 2 * HALF_HEIGHT * depth;
  }

  /** `samples` has some points of each pane. */
  frame(samples: Vector3[][], aspect: number): void {
    this.samples = samples;
    this.camera.aspect = aspect;
    if (this.movedByUser) this.updateProjection(true);
    else this.reset();
  }

  /** Back to the sensor's view. */
  reset(): void {
    this.fitFrom(FRONT);
    this.updateProjection(false);
  }

  fit(): void {
    this.fitFrom(this.camera.getWorldDirection(new Vector3()).negate());
  }

  pivotOn(point: Vector3): void {
    this.camera.position.add(point).sub(this.controls.target);
    this.controls.target.copy(point);
    this.controls.update();
  }

  /** In radians. */
  rotate(right: number, down: number): void {
    this.controls.rotateLeft(right);
    this.controls.rotateUp(down);
  }

  /** In pixels. */
  pan(right: number, down: number): void {
    this.controls.pan(right, down);
  }

  zoom(factor: number): void {
    this.controls.dollyIn(1 / factor);
  }

  /** While it is held, the pointer does not move it. */
  setLocked(isLocked: boolean): void {
    this.controls.enabled = !isLocked;
  }

  dispose(): void {
    this.controls.dispose();
  }

  private fitFrom(direction: Vector3): void {
    const { camera, controls } = this;
    controls.target.set(0, 0, 0);
    camera.position.copy(direction);
    camera.lookAt(controls.target);
    const toCamera = camera.quaternion.clone().invert();
    const computeDistance = (point: Vector3): number => {
      const { x, y, z } = point.clone().applyQuaternion(toCamera);
      return z + Math.max(Math.abs(x) / (FILL.width * camera.aspect), Math.abs(y) / FILL.height) / HALF_HEIGHT;
    };
    const distances = this.samples.map((sample) => computeQuantile(sample.map(computeDistance), FILL.points) || 0);
    this.fittedDistance = Math.max(MIN_DISTANCE, ...distances);
    camera.position.multiplyScalar(this.fittedDistance);
    controls.update();
  }

  private updateProjection(byUser: boolean): void {
    this.movedByUser = byUser;
    const distance = this.controls.getDistance();
    Object.assign(this.camera, { near: distance / 100, far: 100 * Math.max(distance, this.fittedDistance) });
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    this.onChange();
  }
}
