// A mesh's bounding volume tree. Triangles are sorted along a Morton curve, and a node is split
// where the highest bit of their codes changes (Lauterbach and others, 2009).
#include "core/sort.h"
#include "geometry/mesh.h"

enum {
    LEAF_TRIANGLES = 4,
    AXIS_BITS = 16,

    // Each level uses up a bit of the codes, or halves a run of equal ones.
    MAX_DEPTH = 3 * AXIS_BITS + 20,
};

typedef struct Range {
    int32_t begin, end;
} Range;

// Puts two zeros between each two bits.
static uint64_t spreadBits(float share) {
    uint64_t bits = (uint64_t)(m3Clamp(share, 0.0f, 1.0f) * (float)((1 << AXIS_BITS) - 1));
    bits = (bits | bits << 16) & 0x0000ff0000ffu;
    bits = (bits | bits << 8) & 0x00f00f00f00fu;
    bits = (bits | bits << 4) & 0x0c30c30c30c3u;
    return (bits | bits << 2) & 0x249249249249u;
}

static m3Aabb boundsOf(const m3Mesh* mesh, const int32_t* triangles, Range range) {
    m3Aabb bounds = m3Mesh_TriangleBounds(mesh, triangles[range.begin]);
    for (int32_t i = range.begin + 1; i < range.end; ++i) {
        bounds = m3JoinAabbs(bounds, m3Mesh_TriangleBounds(mesh, triangles[i]));
    }
    return bounds;
}

static void sortAlongCurve(const m3Mesh* mesh, int32_t* triangles, int32_t count, m3Keyed* coded) {
    m3Aabb whole = boundsOf(mesh, triangles, (Range){0, count});
    float scale = 1.0f / m3Max(m3MaxComponent(m3Sub(whole.upper, whole.lower)), FLT_MIN);
    for (int32_t i = 0; i < count; ++i) {
        m3Aabb box = m3Mesh_TriangleBounds(mesh, triangles[i]);
        m3Vec3 at = m3Scale(scale, m3Sub(m3Lerp(box.lower, box.upper, 0.5f), whole.lower));
        uint64_t code = spreadBits(at.x) << 2 | spreadBits(at.z) << 1 | spreadBits(at.y);
        coded[i] = (m3Keyed){code, triangles[i]};
    }
    m3SortKeyed(coded, count);
    for (int32_t i = 0; i < count; ++i) {
        triangles[i] = coded[i].value;
    }
}

static int32_t findSplit(const m3Keyed* coded, Range range) {
    uint64_t differing = coded[range.begin].key ^ coded[range.end - 1].key;
    if (differing == 0) {
        return (range.begin + range.end) / 2;
    }
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(differing));
    int32_t split = range.begin;
    while (!(coded[split].key & bit)) {
        ++split;
    }
    return split;
}

// Writes each node's triangles in depth-first order, and returns the number of nodes.
static int32_t divide(const m3Keyed* coded, int32_t count, Range* ranges) {
    Range pending[MAX_DEPTH] = {{0, count}};
    int32_t nodeCount = 0;
    for (int32_t depth = 1; depth > 0;) {
        Range range = ranges[nodeCount++] = pending[--depth];
        if (range.end - range.begin > LEAF_TRIANGLES) {
            int32_t split = findSplit(coded, range);
            pending[depth++] = (Range){split, range.end};
            pending[depth++] = (Range){range.begin, split};
        }
    }
    return nodeCount;
}

void m3Mesh_BuildTree(m3Mesh* mesh, int32_t* triangles, int32_t count, m3Memory* scratch) {
    m3Keyed* coded = m3Reserve(scratch, (size_t)count, sizeof *coded);
    Range* ranges = m3Reserve(scratch, 2 * (size_t)count, sizeof *ranges);
    if (scratch->failed) {
        return;
    }
    sortAlongCurve(mesh, triangles, count, coded);
    mesh->order = triangles;
    mesh->nodeCount = divide(coded, count, ranges);

    m3MeshNode* nodes;
    mesh->nodes = M3_RESERVE(&mesh->memory, nodes, mesh->nodeCount + 1);
    if (!nodes) {
        return;
    }
    nodes[mesh->nodeCount] = (m3MeshNode){.first = count};
    for (int32_t i = mesh->nodeCount - 1; i >= 0; --i) {
        Range range = ranges[i];
        if (range.end - range.begin <= LEAF_TRIANGLES) {
            nodes[i] = (m3MeshNode){boundsOf(mesh, triangles, range), i + 1, range.begin};
        } else {
            const m3MeshNode *left = &nodes[i + 1], *right = &nodes[left->skip];
            nodes[i] =
                (m3MeshNode){m3JoinAabbs(left->bounds, right->bounds), right->skip, range.begin};
        }
    }
}

m3Aabb m3Mesh_Bounds(const m3Mesh* mesh, m3Transform transform) {
    m3Mat3 turn = m3MatrixFromQuat(transform.rotation);
    const m3Vec3 axes[3] = {turn.cx, turn.cy, turn.cz};
    m3Aabb bounds = {transform.position, transform.position};
    for (int32_t axis = 0; axis < 3; ++axis) {
        m3Vec3 a = m3Scale(m3Component(mesh->nodes[0].bounds.lower, axis), axes[axis]);
        m3Vec3 b = m3Scale(m3Component(mesh->nodes[0].bounds.upper, axis), axes[axis]);
        bounds =
            (m3Aabb){m3Add(bounds.lower, m3MinEach(a, b)), m3Add(bounds.upper, m3MaxEach(a, b))};
    }
    return bounds;
}

static bool overlap(m3Aabb a, m3Aabb b) {
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.z <= b.upper.z &&
           b.lower.z <= a.upper.z && a.lower.y <= b.upper.y && b.lower.y <= a.upper.y;
}

void m3Mesh_Visit(const m3Mesh* mesh, m3Aabb box, m3TriangleFn* visit, void* context) {
    for (int32_t index = 0; index < mesh->nodeCount;) {
        const m3MeshNode* node = &mesh->nodes[index];
        if (!overlap(node->bounds, box)) {
            index = node->skip;
            continue;
        }
        // A branch begins where its first child does, so it has none of its own.
        for (int32_t i = node[0].first; i < node[1].first; ++i) {
            int32_t triangle = mesh->order[i];
            if (overlap(m3Mesh_TriangleBounds(mesh, triangle), box) && !visit(triangle, context)) {
                return;
            }
        }
        index += 1;
    }
}

typedef struct Lead {
    int32_t node;
    double cost;
} Lead;

static Lead leadTo(const m3Mesh* mesh, const m3MeshSearch* search, int32_t node) {
    return (Lead){node, search->costOf(search, &mesh->nodes[node].bounds)};
}

void m3Mesh_Search(const m3Mesh* mesh, m3MeshSearch* search) {
    Lead pending[MAX_DEPTH];
    pending[0] = leadTo(mesh, search, 0);
    for (int32_t depth = 1; depth > 0;) {
        Lead lead = pending[--depth];
        const m3MeshNode* node = &mesh->nodes[lead.node];
        if (lead.cost > search->best) {
            continue;
        }
        for (int32_t i = node[0].first; i < node[1].first; ++i) {
            search->consider(search, mesh->order[i]);
        }
        if (node->skip > lead.node + 1) {
            Lead left = leadTo(mesh, search, lead.node + 1);
            Lead right = leadTo(mesh, search, node[1].skip);
            pending[depth++] = left.cost <= right.cost ? right : left;
            pending[depth++] = left.cost <= right.cost ? left : right;
        }
    }
}
