// A box as a hull. All boxes share one topology, in which edges 4k to 4k + 3 run along axis k.
#include "geometry/hull.h"

static const m3HullEdge edges[12] = {
    {0, 1, 2, 4}, {2, 3, 4, 3}, {4, 5, 5, 2}, {6, 7, 3, 5}, // x
    {0, 2, 4, 0}, {1, 3, 1, 4}, {4, 6, 0, 5}, {5, 7, 5, 1}, // y
    {0, 4, 0, 2}, {1, 5, 2, 1}, {2, 6, 3, 0}, {3, 7, 1, 3}, // z
};

static const uint16_t faceStarts[7] = {0, 4, 8, 12, 16, 20, 24};
const m3HullCorner m3_boxCorners[24] = {
    {0, 8},  {4, 6},  {6, 10}, {2, 4}, // -x
    {1, 5},  {3, 11}, {7, 7},  {5, 9}, // +x
    {0, 0},  {1, 9},  {5, 2},  {4, 8}, // -y
    {2, 10}, {6, 3},  {7, 11}, {3, 1}, // +y
    {0, 4},  {2, 1},  {3, 5},  {1, 0}, // -z
    {4, 2},  {5, 7},  {7, 3},  {6, 6}, // +z
};

static const uint16_t fanStarts[9] = {0, 3, 6, 9, 12, 15, 18, 21, 24};
static const uint8_t fans[24] = {0, 2, 4, 1, 2, 4, 0, 3, 4, 1, 3, 4,
                                 0, 2, 5, 1, 2, 5, 0, 3, 5, 1, 3, 5};

const m3Hull* m3MakeBoxHull(m3BoxHull* box, m3Vec3 halfExtents) {
    float x = halfExtents.x, y = halfExtents.y, z = halfExtents.z;
    for (int32_t i = 0; i < 8; i++) {
        box->vertices[i] = (m3Vec3){i & 1 ? x : -x, i & 2 ? y : -y, i & 4 ? z : -z};
    }
    for (int32_t i = 0; i < 6; i++) {
        m3Vec3 normal = m3AlongAxis(i / 2, i & 1 ? 1.0f : -1.0f);
        box->planes[i] = (m3Plane){normal, m3Component(halfExtents, i / 2)};
    }
    box->vertexQuads[0] = (m3QuadVec3){{-x, x, -x, x}, {-y, -y, y, y}, {-z, -z, -z, -z}};
    box->vertexQuads[1] = (m3QuadVec3){{-x, x, -x, x}, {-y, -y, y, y}, {z, z, z, z}};
    box->planeQuads[0] = (m3QuadPlane){{{-1, 1, 0, 0}, {0, 0, -1, 1}, {0, 0, 0, 0}}, {x, x, y, y}};
    box->planeQuads[1] = (m3QuadPlane){{{0, 0, 0, 0}, {0, 0, 0, 0}, {-1, 1, 1, 1}}, {z, z, z, z}};

    m3Hull* hull = &box->hull;
    hull->vertexCount = 8;
    hull->faceCount = 6;
    hull->edgeCount = 12;
    hull->vertices = box->vertices;
    hull->planes = box->planes;
    hull->edges = edges;
    hull->vertexQuads = box->vertexQuads;
    hull->planeQuads = box->planeQuads;
    hull->faceStarts = faceStarts;
    hull->corners = m3_boxCorners;
    hull->fanStarts = fanStarts;
    hull->fans = fans;
    hull->mass.center = M3_ZERO_VEC3;
    hull->innerRadius = m3MinComponent(halfExtents);
    hull->outerRadius = m3Length(halfExtents);
    hull->bounds = (m3Aabb){m3Neg(halfExtents), halfExtents};
    return hull;
}
