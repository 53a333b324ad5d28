const INITIAL_POINT_BUDGET = 1_000_000;
const MIN_POINT_BUDGET = 100_000;
const MAX_FRAMES_IN_FLIGHT = 2;

/** Learns how many points the GPU can draw in a frame, and limits the length of its queue. */
export class FrameThrottle {
  /** In points a frame. */
  pointBudget = INITIAL_POINT_BUDGET;
  private readonly fences: (WebGLSync | null)[] = [];
  private waited = false;

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** Whether the GPU queue is short enough for another frame. */
  isReady(): boolean {
    const { gl, fences } = this;
    const isDone = (fence: WebGLSync | null): boolean =>
      !fence || gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.UNSIGNALED;
    while (fences.length > 0 && isDone(fences[0])) gl.deleteSync(fences.shift() ?? null);
    this.waited ||= fences.length >= MAX_FRAMES_IN_FLIGHT;
    return fences.length < MAX_FRAMES_IN_FLIGHT;
  }

  recordSubmission(points: number): void {
    if (points >= this.pointBudget)
      this.pointBudget = Math.max(MIN_POINT_BUDGET, this.pointBudget * (this.waited ? 0.5 : 1.2));
    this.waited = false;
    this.fences.push(this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0));
  }
}
