import { CODE_OF_ONE, STEPS_PER_OCTAVE } from "./payload.js";
import { LUMINANCE } from "./vectors.js";

/** The values of the uniform `view`. */
export const VIEWS = ["shaded", "light", "lux", "mesh", "wires"];

/** The values of the uniform `glassPass`: glass is drawn once for each. */
export const GLASS_PASSES = ["transmission", "reflection", "dark_line", "bright_line"];

/** Of the texture that holds the vertices' light, with a layer for each set. */
export const LIGHT_WIDTH = 4096;

/** @param {string[]} names */
const constants = (names) =>
  names.map((name, index) => `const int ${name.toUpperCase()} = ${index};`).join("\n");

// `display` is kiln_display_color of image/display.c, followed by the sRGB curve.
const COMMON = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2DArray;
${constants(VIEWS)}
${constants(GLASS_PASSES)}
const float PI = 3.14159265;
uniform float gain;
uniform int tonemap, view, glassPass;

float luminance(vec3 color) { return dot(color, vec3(${LUMINANCE})); }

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
const PLACING = `${COMMON}
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 vertexUv;
uniform mat4x3 toEye;
uniform mat4 projection;
uniform usampler2DArray sets;
uniform int setCount, firstSpot, firstBacklight;
uniform bool hasColors; // in the layer after the sets
uniform vec3 factors[16];
centroid out vec3 light, vertexColor;
centroid out float illuminance; // leaves out the light that a shade shows from behind
out vec2 uv;
out vec3 seen;
flat out int spot;

vec3 stored(int index, int layer) {
  ivec3 texel = ivec3(index % ${LIGHT_WIDTH}, index / ${LIGHT_WIDTH}, layer);
  return decode(texelFetch(sets, texel, 0).rgb);
}

vec3 mixed(int index) {
  vec3 sum = vec3(0);
  for (int set = 0; set < setCount; set++) sum += factors[set] * stored(index, set);
  return sum;
}

void place(bool isLine) {
  spot = firstSpot + gl_VertexID;
  light = mixed(spot);
  illuminance = PI * luminance(light);
  if (firstBacklight > 0) light += mixed(firstBacklight + gl_VertexID);
  vertexColor = hasColors ? stored(spot, setCount) : vec3(1);
  seen = toEye * vec4(position, 1);
  uv = vertexUv;
  gl_Position = projection * vec4(seen, 1);
  if (isLine) // it comes 0.2% nearer than its faces
    gl_Position.z += 0.002 * (projection[3].w > 0.0 ? -1.0 - gl_Position.z : projection[3].z);
}
`;

export const SURFACE_VERTEX = `${PLACING}
void main() { place(view == WIRES); }`;

// An outline is a dark line with a bright one a pixel beside it, so that it shows on any ground.
export const GLASS_VERTEX = `${PLACING}
layout(location = 2) in vec3 vertexNormal;
uniform vec3 pixel;
out vec3 normal, sight;

void main() {
  place(glassPass >= DARK_LINE);
  if (glassPass == BRIGHT_LINE) gl_Position.xy += pixel.xy * gl_Position.w;
  mat3 axes = mat3(toEye);
  normal = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) *
           vertexNormal;
  sight = projection[3].w > 0.0 ? vec3(0, 0, 1) : seen;
}`;

const SURFACE = `${COMMON}
uniform sampler2D albedoMap, emissionMap, opacityMap;
uniform vec4 albedoPlacing, emissionPlacing, opacityPlacing;
uniform vec3 albedo, sheen, emission;
uniform float cap, coverage, cutoff;
centroid in vec3 light, vertexColor;
centroid in float illuminance;
in vec2 uv;
in vec3 seen;
flat in int spot;

vec3 mapped(sampler2D map, vec4 placing) {
  vec2 at = uv * placing.xy + placing.zw;
  return texture(map, vec2(at.x, 1.0 - at.y)).rgb;
}

vec3 radiance() {
  return emission * mapped(emissionMap, emissionPlacing) +
         (min(albedo * vertexColor * mapped(albedoMap, albedoPlacing), cap) + sheen) * light;
}

float opacity() { return coverage * mapped(opacityMap, opacityPlacing).r; }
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
  if (view == LUX) color.rgb = relief() * falseColor(illuminance);
  if (view >= MESH) color.rgb = 0.25 + 0.75 * color.rgb;
  if (view == WIRES) color.rgb *= vec3(0.3, 0.42, 0.6);
  if (color.a < cutoff) discard;
}`;

// The page bends no light, so glass is drawn as an illustrator would: it tints what lies behind it,
// darkens where it turns away, and reflects the light that falls on it, by Schlick's approximation
// for two surfaces. The colours are premultiplied, and blend in sRGB.
export const GLASS_FRAGMENT = `${SURFACE}
uniform float index;
in vec3 normal, sight;
out vec4 color;

void main() {
  float cosine = min(abs(dot(normalize(normal), normalize(sight))), 1.0);
  float headOn = (index - 1.0) / (index + 1.0), bending = min(5.0 * abs(headOn), 1.0);
  float single = headOn * headOn + bending * (1.0 - headOn * headOn) * pow(1.0 - cosine, 5.0);
  float reflected = 2.0 * single / (1.0 + single);
  // Over its change from pixel to pixel, the cosine measures the way to a curved silhouette.
  float rim = 1.0 - smoothstep(1.0, 9.0, cosine / (fwidth(cosine) + 1e-9));
  float slant = view == LUX ? 0.0 : 0.45 * bending * (1.0 - cosine) * (1.0 - cosine);
  vec3 bright = view == LUX ? vec3(1) : display(2.0 * light);
  vec3 glow = view == SHADED ? display(emission * mapped(emissionMap, emissionPlacing)) : vec3(0);
  float present = view == LUX ? 1.0 : opacity();
  if (glassPass == TRANSMISSION) {
    vec3 passed = view == SHADED ? pow(sheen, vec3(1.0 / 2.2)) : vec3(1);
    color = vec4(mix(vec3(1), passed * (1.0 - slant) * (1.0 - 0.35 * rim), present), 1);
  } else if (glassPass == REFLECTION) {
    float share = (1.0 - rim) * (view == LUX ? rim : reflected); // a band keeps its colour
    color = present * vec4(share * bright + glow, share);
  } else {
    color = present * 0.3 * vec4(glassPass == BRIGHT_LINE ? bright : vec3(0), 1);
  }
}`;

export const READING_FRAGMENT = `${SURFACE}
out uvec4 reading;

void main() {
  vec3 values = vec3(illuminance, luminance(radiance()), seen.z);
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
uniform float turns;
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
  vec2 at = (angles / PI + vec2(turns, 0)) * vec2(size) - 0.5, share = fract(at);
  ivec2 low = ivec2(floor(at));
  return mix(mix(texel(low, size), texel(low + ivec2(1, 0), size), share.x),
             mix(texel(low + ivec2(0, 1), size), texel(low + 1, size), share.x), share.y);
}

void main() {
  vec3 toward = normalize(direction);
  color = vec4(display(factor * (hasPanorama ? picture(toward) : radiance + rise * toward.y)), 1);
}`;
