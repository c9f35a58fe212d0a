// The browser's half of screenshot.js: a plain viewer, with no lights and no tone mapping.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {object} View
 * @property {string} file
 * @property {number[]} [eye] by default outside the model, which it frames
 * @property {number[]} [lookAt] by default the model's centre
 * @property {number} fov vertical, in degrees
 * @property {number[]} size
 * @property {string} background
 * @property {boolean} mipmaps
 * @property {boolean} wireframe
 */

/**
 * @param {View} view
 * @param {THREE.Sphere} bounds
 */
function cameraFor(view, bounds) {
  const { center, radius } = bounds;
  const camera = new THREE.PerspectiveCamera(view.fov, view.size[0] / view.size[1]);
  if (view.eye) camera.position.fromArray(view.eye);
  else camera.position.set(0.8, 0.7, 1.8).multiplyScalar(radius).add(center);
  camera.lookAt(view.lookAt ? new THREE.Vector3().fromArray(view.lookAt) : center);
  camera.far = camera.position.distanceTo(center) + 1.01 * radius;
  camera.near = camera.far / 2000;
  camera.updateProjectionMatrix();
  return camera;
}

/**
 * Loads a model, and returns a function that draws a view of it as a PNG data URL.
 * @param {string} url
 */
export async function load(url) {
  const model = (await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url)).scene;
  const bounds = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  const scene = new THREE.Scene().add(model);
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.autoClear = false;
  const wires = new THREE.MeshBasicMaterial({ color: 0x10a0ff, wireframe: true });

  return (/** @type {View} */ view) => {
    const camera = cameraFor(view, bounds);
    renderer.setSize(view.size[0], view.size[1]);
    renderer.setClearColor(`#${view.background}`);
    renderer.clear();
    model.traverse((node) => {
      if (!(node instanceof THREE.Mesh)) return;
      // Faces step back a little, so that the wires on them show.
      Object.assign(node.material, { polygonOffset: view.wireframe, polygonOffsetFactor: 1 });
      const { map } = node.material;
      if (view.mipmaps && map && !map.generateMipmaps) {
        map.dispose();
        Object.assign(map, { generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter });
        map.needsUpdate = true;
      }
    });
    for (const material of view.wireframe ? [null, wires] : [null]) {
      scene.overrideMaterial = material;
      renderer.render(scene, camera);
    }
    return renderer.domElement.toDataURL("image/png");
  };
}
