// Contacts with a mesh: each near triangle's points, gathered into patches by normal.
#include "collision/cells/cover.h"
#include "collision/mesh/facet.h"
#include "collision/mesh/mesh_collider.h"
#include "core/hash.h"

// A point carries its triangle's material in the low bits of its id, so that the material is still
// known when the points of a patch have been chosen.
#define MATERIAL_MASK 7u

// A convex shape, or one box of a shape with cells, against the mesh.
typedef struct Gathering {
    m3MeshView view;
    float margin;
    m3PatchSet set;

    m3Frame frame;
    const m3Collider* convex;
    const m3BoxCursor* box;
} Gathering;

static uint32_t materialOf(m3MeshView view, int32_t triangle) {
    return view.materials ? view.materials[triangle] : 0;
}

// The same from whichever triangle a feature is met, so that a point keeps its id across a seam.
static uint32_t idInMesh(const Gathering* gathering, int32_t triangle, uint32_t id) {
    const uint16_t* corners = gathering->view.mesh->faces[triangle].corners;
    uint64_t key = m3Scramble(id >> 16);
    if (id & (M3_VERTEX_FEATURE | M3_EDGE_FEATURE)) {
        key += m3Scramble(M3_HASH_SEED + corners[id & 3u]);
    }
    if (id & M3_EDGE_FEATURE) {
        key += m3Scramble(M3_HASH_SEED + corners[((id & 3u) + 1) % 3]);
    }
    if (gathering->box) {
        m3IntQuad lower = gathering->box->cells.lower, upper = gathering->box->cells.upper;
        for (int32_t axis = 0; axis < 3; ++axis) {
            key = m3HashWord(key, (uint64_t)lower[axis] << 32 | (uint32_t)upper[axis]);
        }
    }
    return ((uint32_t)m3Scramble(key) & ~MATERIAL_MASK) | materialOf(gathering->view, triangle);
}

// Finds the cell that a box's touch is on. A box may not push with a face that another covers.
static bool isExposed(const m3BoxCursor* box, const m3Facet* facet, m3Touch* touch) {
    m3Quad point = m3QuadOf(touch->points[0].position) + m3QuadBoxCenter(box->extent);
    uint32_t covered = m3Cells_CoveredAxes(box->view, &box->cells, point, -m3QuadOf(touch->normal),
                                           M3_IGNORED_RISE, &touch->cells[1]);
    return covered == 0 || m3IsZero(m3Sub(touch->normal, facet->plane.normal));
}

static bool gatherTriangle(int32_t triangle, void* context) {
    Gathering* gathering = context;
    m3Facet facet = m3MakeFacet(gathering->view.mesh, triangle, &gathering->frame);
    m3Touch touch;
    m3Facet_Touch(&facet, gathering->convex, gathering->margin, &touch);
    touch.cells[0] = touch.cells[1] = (m3IntQuad){0};
    if (touch.pointCount == 0 || (gathering->box && !isExposed(gathering->box, &facet, &touch))) {
        return true;
    }
    touch.normal = m3Normalize(m3MulMV(gathering->frame.rotation, touch.normal));
    for (m3PatchPoint* point = touch.points; point < touch.points + touch.pointCount; ++point) {
        point->position = m3FramePoint(&gathering->frame, point->position);
        point->id = idInMesh(gathering, triangle, point->id);
    }
    m3PatchSet_Add(&gathering->set, &touch);
    return true;
}

static void gatherConvex(Gathering* gathering, const m3Collider* convex, m3Transform transform) {
    gathering->frame = m3MakeFrame(transform);
    gathering->convex = convex;
    m3Aabb bounds = m3GrowAabb(m3Collider_Bounds(convex, transform), gathering->margin);
    m3Mesh_Visit(gathering->view.mesh, bounds, gatherTriangle, gathering);
    gathering->convex = NULL;
}

// The part of a shape with cells that is behind some near triangle, or nearly.
typedef struct Window {
    const m3Mesh* mesh;
    m3Frame frame;
    float margin;
    m3QuadBox whole, met;
} Window;

static bool widenWindow(int32_t triangle, void* context) {
    Window* window = context;
    m3Plane plane = m3MakeFacet(window->mesh, triangle, &window->frame).plane;
    plane.offset += window->margin;
    m3QuadBox part = m3ClipToHalfSpace(window->whole, plane);
    if (!m3AnyAxis(part.lower > part.upper)) {
        window->met = m3JoinQuadBoxes(window->met, part);
    }
    return true;
}

static void gatherCells(Gathering* gathering, const m3Collider* b, m3Transform bInA) {
    Window window = {gathering->view.mesh, m3MakeFrame(bInA), gathering->margin,
                     m3Cells_Extent(b->cells), M3_NO_QUAD_BOX};
    m3Aabb bounds = m3GrowAabb(m3Collider_Bounds(b, bInA), gathering->margin);
    m3Mesh_Visit(window.mesh, bounds, widenWindow, &window);
    if (m3AnyAxis(window.met.lower > window.met.upper)) {
        return;
    }
    m3BoxCursor at;
    gathering->box = &at;
    for (m3BoxCursor_Start(&at, b->cells, window.met); m3BoxCursor_Next(&at);) {
        m3Collider box = {.type = m3_boxCollider, .halfExtents = m3VecOf(m3QuadBoxHalf(at.extent))};
        m3Vec3 center = m3TransformPoint(bInA, m3VecOf(m3QuadBoxCenter(at.extent)));
        gatherConvex(gathering, &box, (m3Transform){center, bInA.rotation});
    }
    gathering->box = NULL;
}

// A height field has ground under it, so what has sunk past its middle, and is behind every
// triangle, is still lifted for as long as it reaches the surface.
static void liftIfSunk(Gathering* gathering, const m3Collider* b, m3Transform bInA) {
    const m3Mesh* mesh = gathering->view.mesh;
    m3Vec3 core = m3CoreOf(b), point = m3TransformPoint(bInA, core);
    float reach = m3Collider_Bounds(b, bInA).upper.y - point.y;
    m3Crossing above;
    if (!m3Mesh_FindCrossing(mesh, point, (m3Vec3){0.0f, reach, 0.0f}, false, 0.0, 1.0, &above)) {
        return;
    }
    m3Vec3 normal = m3Narrow(m3NormalizeD(m3Mesh_AreaVector(mesh, above.triangle)));
    float depth = (float)above.fraction * reach * normal.y + m3Collider_InnerRadius(b);
    m3Touch touch = {.normal = normal, .separation = -depth, .pointCount = 1};
    touch.points[0] = (m3PatchPoint){point, -depth, materialOf(gathering->view, above.triangle)};
    if (b->type == m3_cellCollider) {
        touch.cells[1] = m3TruncateQuad(m3QuadOf(core) / b->cells->cellSize);
    }
    m3PatchSet_Add(&gathering->set, &touch);
}

int32_t m3Mesh_Collide(m3MeshView view, const m3Collider* b, m3Transform bInA, float margin,
                       m3Patch patches[M3_MAX_PATCHES]) {
    const m3CellView* cells = b->type == m3_cellCollider ? b->cells : NULL;
    if (cells && m3Cells_IsEmpty(cells)) {
        return 0;
    }
    Gathering gathering;
    gathering.view = view;
    gathering.margin = margin;
    gathering.set.count = 0;
    gathering.box = NULL;
    if (cells) {
        gatherCells(&gathering, b, bInA);
    } else {
        gatherConvex(&gathering, b, bInA);
    }
    if (gathering.set.count == 0 && view.mesh->source.columnCount > 0) {
        liftIfSunk(&gathering, b, bInA);
    }

    int32_t count = m3PatchSet_Finish(&gathering.set, NULL, cells, patches);
    for (int32_t i = 0; i < count; ++i) {
        patches[i].materialA = (uint8_t)(patches[i].points[0].id & MATERIAL_MASK);
    }
    return count;
}
