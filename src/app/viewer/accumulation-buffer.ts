import type { WebGLRenderer } from 'three';
import { DepthTexture, NoBlending, type PerspectiveCamera, ShaderMaterial, WebGLRenderTarget } from 'three';
import { FullScreenQuad } from 'three/addons/postprocessing/Pass.js';
import fragmentShader from './shaders/eye-dome.frag?raw';
import vertexShader from './shaders/screen.vert?raw';

/** The render target that accumulates points over frames, and the pass that presents it on the canvas. */
export class AccumulationBuffer {
  private readonly target = new WebGLRenderTarget(1, 1, { depthTexture: new DepthTexture(1, 1) });
  private readonly uniforms = {
    colors: { value: this.target.texture },
    depths: { value: this.target.depthTexture },
    clipping: { value: [0, 0] },
    radius: { value: [0, 0] },
    radiusAngle: { value: 0 },
  };
  private readonly quad = new FullScreenQuad(
    new ShaderMaterial({
      vertexShader,
      fragmentShader,
      uniforms: this.uniforms,
      blending: NoBlending,
      depthTest: false,
    }),
  );

  constructor(private readonly renderer: WebGLRenderer) {}

  clear(): void {
    const { width, height } = this.renderer.domElement;
    this.target.setSize(width, height);
    this.bindPane(0, 1);
    this.renderer.setClearColor(0, 0);
    this.renderer.clear();
  }

  /** Directs drawing to one of several panes side by side. */
  bindPane(pane: number, paneCount: number): void {
    const { target } = this;
    const [left, right] = [pane, pane + 1].map((edge) => Math.round((edge * target.width) / paneCount));
    target.viewport.set(left, 0, right - left, target.height);
    target.scissor.copy(target.viewport);
    target.scissorTest = true;
    this.renderer.setRenderTarget(target);
  }

  /** `radius` is that of eye-dome lighting, as a fraction of the image's height; zero for none. */
  present({ near, far, projectionMatrix }: PerspectiveCamera, radius: number): void {
    this.uniforms.clipping.value = [near, far];
    this.uniforms.radius.value = [(radius * this.target.height) / this.target.width, radius];
    this.uniforms.radiusAngle.value = (2 * radius) / projectionMatrix.elements[5];
    this.renderer.setRenderTarget(null);
    this.quad.render(this.renderer);
  }

  dispose(): void {
    this.target.dispose();
    this.quad.material.dispose();
  }
}
