// Eye-dome lighting (Boucheny, 2009): a pixel darkens as its neighbours rise in front of it.
#include <packing>

uniform sampler2D colors;
uniform sampler2D depths;
uniform vec2 clipping;
// How far away the neighbours are: across the picture, and in metres for each metre of depth. Zero turns it off.
uniform vec2 radius;
uniform float radiusAngle;
varying vec2 texCoord;

float readDepth(vec2 at) {
  return -perspectiveDepthToViewZ(textureLod(depths, at, 0.0).x, clipping.x, clipping.y);
}

void main() {
  gl_FragColor = texture2D(colors, texCoord);
  if (radiusAngle == 0.0 || gl_FragColor.a == 0.0) return;
  float depth = readDepth(texCoord);
  float slopes = 0.0;
  for (int i = 0; i < 8; i++) {
    float angle = 0.785398 * float(i);
    float rise = depth - readDepth(texCoord + radius * vec2(cos(angle), sin(angle)));
    slopes += clamp(rise / (depth * radiusAngle), 0.0, 5.0);
  }
  gl_FragColor.rgb *= exp(-0.055 * slopes);
}
