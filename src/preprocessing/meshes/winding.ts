import { dot } from '../../data/framing';
import { sum } from '../../data/lists';
import { computeTriangleAreas, countTriangles, type Mesh } from '../../data/mesh';
import { weldVertices } from '../../formats/meshes/weld';

/** A surface whose projected area is a smaller fraction of its area encloses a volume, in spite of its holes. */
const MAX_PROJECTED_FRACTION = 0.3;

/**
 * Winds each connected part consistently. A closed part then faces outwards. Open parts keep the winding of most of
 * their area, unless together they enclose a negative volume.
 */
export function repairWinding(mesh: Mesh): Mesh {
  const triangleCount = countTriangles(mesh);
  const welded = weldVertices(mesh.positions);
  const corners = mesh.indices.map((vertex) => welded[vertex]);
  const twins = findTwinEdges(corners, welded.length);
  const { areaVectors, areas } = computeTriangleAreas(mesh);
  /** Three times the signed volume between a triangle and the origin. */
  const computeVolume = (triangle: number): number => {
    let volume = 0;
    for (let axis = 0; axis < 3; axis++)
      volume += areaVectors[3 * triangle + axis] * mesh.positions[3 * corners[3 * triangle] + axis];
    return volume;
  };

  const signs = new Int8Array(triangleCount);
  const isInOpenPart = new Uint8Array(triangleCount);
  const queue = new Uint32Array(triangleCount);
  for (let seed = 0; seed < triangleCount; seed++) {
    if (signs[seed]) continue;
    let [length, volume, keptArea, isOpen] = [1, 0, 0, false];
    [queue[0], signs[seed]] = [seed, 1];
    for (let i = 0; i < length; i++) {
      const triangle = queue[i];
      volume += signs[triangle] * computeVolume(triangle);
      keptArea += signs[triangle] * areas[triangle];
      for (let edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        const neighbour = Math.floor(twins[edge] / 3);
        if (neighbour < 0) isOpen = true;
        else if (!signs[neighbour]) {
          signs[neighbour] = corners[edge] === corners[twins[edge]] ? -signs[triangle] : signs[triangle];
          queue[length++] = neighbour;
        }
      }
    }
    for (let i = 0; i < length; i++) {
      if ((isOpen ? keptArea : volume) < 0) signs[queue[i]] *= -1;
      isInOpenPart[queue[i]] = Number(isOpen);
    }
  }

  const projection = [0, 0, 0];
  let [openVolume, openArea] = [0, 0];
  for (let triangle = 0; triangle < triangleCount; triangle++) {
    if (!isInOpenPart[triangle]) continue;
    openVolume += signs[triangle] * computeVolume(triangle);
    openArea += areas[triangle];
    for (let axis = 0; axis < 3; axis++) projection[axis] += signs[triangle] * areaVectors[3 * triangle + axis];
  }
  const isInsideOut =
    openVolume < 0 &&
    openArea > sum(areas) / 2 &&
    dot(projection, projection) < (MAX_PROJECTED_FRACTION * openArea) ** 2;
  return reverseTriangles(mesh, (triangle) => signs[triangle] < 0 !== (isInsideOut && isInOpenPart[triangle] > 0));
}

/** Edge i leads from corner i to the next of its triangle. Its twin is the only other edge between its vertices, or -1. */
function findTwinEdges(corners: Uint32Array, vertexCount: number): Int32Array {
  const getEnd = (edge: number): number => corners[edge % 3 === 2 ? edge - 2 : edge + 1];
  const isDegenerate = (edge: number): boolean => {
    const first = edge - (edge % 3);
    return (
      corners[first] === corners[first + 1] ||
      corners[first + 1] === corners[first + 2] ||
      corners[first] === corners[first + 2]
    );
  };
  // Each edge joins the linked list of its lower vertex.
  const heads = new Int32Array(vertexCount).fill(-1);
  const links = new Int32Array(corners.length);
  for (let edge = 0; edge < corners.length; edge++) {
    if (isDegenerate(edge)) continue;
    const lower = Math.min(corners[edge], getEnd(edge));
    links[edge] = heads[lower];
    heads[lower] = edge;
  }
  const twins = new Int32Array(corners.length).fill(-1);
  const edgeCounts = new Uint32Array(vertexCount);
  const edgeSums = new Float64Array(vertexCount);
  for (const head of heads) {
    for (let pass = 0; pass < 3; pass++) {
      for (let edge = head; edge >= 0; edge = links[edge]) {
        const upper = Math.max(corners[edge], getEnd(edge));
        if (pass === 0) {
          edgeCounts[upper] = 0;
          edgeSums[upper] = 0;
        } else if (pass === 1) {
          edgeCounts[upper]++;
          edgeSums[upper] += edge;
        } else if (edgeCounts[upper] === 2) twins[edge] = edgeSums[upper] - edge;
      }
    }
  }
  return twins;
}

function reverseTriangles(mesh: Mesh, isReversed: (triangle: number) => boolean): Mesh {
  const [indices, uvs] = [mesh.indices.slice(), mesh.uvs?.slice() ?? null];
  for (let i = 0; i < indices.length; i += 3) {
    if (!isReversed(i / 3)) continue;
    indices[i + 1] = mesh.indices[i + 2];
    indices[i + 2] = mesh.indices[i + 1];
    for (let k = 0; uvs && mesh.uvs && k < 4; k++) uvs[2 * i + 2 + k] = mesh.uvs[2 * i + 2 + (k ^ 2)];
  }
  return { ...mesh, indices, uvs };
}
