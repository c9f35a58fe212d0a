import { CODE_OF_ONE, STEPS_PER_OCTAVE } from "./payload.js";

/** The values of the uniform `view`. */
export const VIEWS = ["shaded", "light", "lux", "mesh", "wires"];

/** Of the texture that holds the vertices' light, with a layer for each set. */
export const LIGHT_WIDTH = 4096;

// `display` is kiln_display_color of image/display.c, followed by the sRGB curve.
const COMMON = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2DArray;
${VIEWS.map((name, index) => `const int ${name.toUpperCase()} = ${index};`).join("\n")}
const float PI = 3.14159265;
uniform float gain;
uniform int tonemap, view;

vec3 decode(uvec3 code) {
  return exp2((vec3(code) - ${CODE_OF_ONE}.0) / ${STEPS_PER_OCTAVE}.0) * sign(vec3(code));
}

vec3 display(vec3 radiance) {
  vec3 color = clamp(gain * radiance, 0.0, 1e30);
  float peak = max(color.r, max(color.g, color.b));
  if (tonemap == 0 && peak > 0.5) {
    float shown = 1.0 - 0.25 / peak, saturation = 1.0 / (1.0 + 0.1 * (peak - shown));
    color = shown * mix(vec3(1), color / peak, saturation);
  } else if (tonemap == 1) {
    color /= 1.0 + peak;
  }
  color = min(color, 1.0);
  return mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}
`;

// The sets of light are mixed here, so a slider changes only uniforms.
export const SURFACE_VERTEX = `${COMMON}
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 vertexUv;
uniform mat4x3 toEye;
uniform mat4 projection;
uniform usampler2DArray sets;
uniform int setCount, firstSpot;
uniform vec3 factors[16];
centroid out vec3 light;
out vec2 uv;
out vec3 seen;
flat out int spot;

void main() {
  spot = firstSpot + gl_VertexID;
  ivec2 texel = ivec2(spot % ${LIGHT_WIDTH}, spot / ${LIGHT_WIDTH});
  light = vec3(0);
  for (int set = 0; set < setCount; set++)
    light += factors[set] * decode(texelFetch(sets, ivec3(texel, set), 0).rgb);
  seen = toEye * vec4(position, 1);
  uv = vertexUv;
  gl_Position = projection * vec4(seen, 1);
  if (view == WIRES) // they come 0.2% nearer than their faces
    gl_Position.z += 0.002 * (projection[3].w > 0.0 ? -1.0 - gl_Position.z : projection[3].z);
}`;

const SURFACE = `${COMMON}
uniform sampler2D albedoMap, emissionMap, opacityMap;
uniform vec4 albedoPlacing, emissionPlacing, opacityPlacing;
uniform vec3 albedo, sheen, emission;
uniform float cap, coverage, cutoff;
centroid in vec3 light;
in vec2 uv;
in vec3 seen;
flat in int spot;

vec3 mapped(sampler2D map, vec4 placing) {
  vec2 at = uv * placing.xy + placing.zw;
  return texture(map, vec2(at.x, 1.0 - at.y)).rgb;
}

vec3 radiance() {
  return emission * mapped(emissionMap, emissionPlacing) +
         (min(albedo * mapped(albedoMap, albedoPlacing), cap) + sheen) * light;
}

float opacity() { return coverage * mapped(opacityMap, opacityPlacing).r; }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }
`;

export const SURFACE_FRAGMENT = `${SURFACE}
uniform int edgeCount;
uniform float grey, luxEdges[16];
uniform vec3 luxColors[17];
out vec4 color;

vec3 falseColor(float lux) {
  int band = 0;
  while (band < edgeCount && lux > luxEdges[band]) band++;
  return luxColors[band];
}

// Slanting faces are a little darker, so that shapes show within a band.
float relief() {
  vec3 normal = cross(normalize(dFdx(seen)), normalize(dFdy(seen)));
  return 0.8 + 0.2 * sqrt(abs(normal.z) / (length(normal) + 1e-20));
}

void main() {
  color = vec4(display(view == SHADED ? radiance() : grey * light), opacity());
  if (view == LUX) color.rgb = relief() * falseColor(PI * luminance(light));
  if (view >= MESH) color.rgb = 0.25 + 0.75 * color.rgb;
  if (view == WIRES) color.rgb *= vec3(0.3, 0.42, 0.6);
  if (color.a < cutoff) discard;
}`;

export const READING_FRAGMENT = `${SURFACE}
out uvec4 reading;

void main() {
  vec3 values = vec3(PI * luminance(light), luminance(radiance()), seen.z);
  reading = uvec4(floatBitsToUint(values), spot);
  if (opacity() < 0.5) discard;
}`;

// One triangle covers the screen. Directions have Y up.
export const SKY_VERTEX = `${COMMON}
uniform mat3 toSky;
out vec3 direction;

void main() {
  vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0;
  direction = toSky * vec3(corner, 1);
  gl_Position = vec4(corner, 1, 1);
}`;

export const SKY_FRAGMENT = `${COMMON}
uniform usampler2DArray panorama;
uniform bool hasPanorama;
uniform vec3 radiance, rise, factor;
in vec3 direction;
out vec4 color;

vec3 texel(ivec2 at, ivec2 size) {
  at = ivec2((at.x + size.x) % size.x, clamp(at.y, 0, size.y - 1));
  return decode(texelFetch(panorama, ivec3(at, 0), 0).rgb);
}

vec3 picture(vec3 toward) {
  ivec2 size = textureSize(panorama, 0).xy;
  vec2 angles = vec2(atan(toward.z, toward.x) / 2.0 + PI / 2.0, acos(clamp(toward.y, -1.0, 1.0)));
  vec2 at = angles / PI * vec2(size) - 0.5, share = fract(at);
  ivec2 low = ivec2(floor(at));
  return mix(mix(texel(low, size), texel(low + ivec2(1, 0), size), share.x),
             mix(texel(low + ivec2(0, 1), size), texel(low + 1, size), share.x), share.y);
}

void main() {
  vec3 toward = normalize(direction);
  color = vec4(display(factor * (hasPanorama ? picture(toward) : radiance + rise * toward.y)), 1);
}`;
