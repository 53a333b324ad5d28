// Dots with a size in metres. The tint's alpha is 0 for a point outside the highlight.
attribute vec4 tint;
uniform float metres;
uniform float minPixels;
uniform float viewHeight;
varying vec3 color;

void main() {
  vec4 viewPosition = modelViewMatrix * vec4(position, 1.0);
  float pixels = 0.5 * viewHeight * metres * projectionMatrix[1][1] / -viewPosition.z;
  color = mix(vec3(0.55), tint.rgb, 0.35 + 0.65 * tint.a);
  gl_Position = projectionMatrix * viewPosition;
  gl_PointSize = clamp(mix(0.4, 1.0, tint.a) * pixels, minPixels, 64.0);
}
