// The scene graph of a .vox file, flattened to its visible instances.
//
// Nodes are shared, so a small file can describe a huge tree. Each node is parsed once, and the
// walk has a fixed budget of visits.
#include "formats/vox_model.h"

#include <stdlib.h>

enum {
    maxVisits = 16 * M3_VOX_MAX_INSTANCES,
    identityRotation = 4
};

// The map from a node's frame to its parent's.
typedef struct Placement {
    m3VoxOrientation orientation;
    int32_t translation[3];
} Placement;

// A transform, a group, a shape or a layer. Layers have ids of their own.
typedef struct Node {
    m3VoxChunk chunk; // a group's is left at its children's ids
    bool isLayer;
    uint32_t id;
    m3VoxText name;
    bool isHidden;
    bool isBeingVisited;
    uint32_t target; // a transform's child, a group's number of children, or a shape's model
    uint32_t layer;
    Placement placement;
} Node;

typedef struct Scene {
    m3Vox* vox;
    m3Error* error;
    Node* nodes; // sorted
    size_t nodeCount;
    int32_t visits;
    int64_t solidCount;
    int64_t brickCount;
} Scene;

static bool isWhole(double number, double low, double high) {
    return number >= low && number <= high && number == (double)(int32_t)number;
}

// Two bits each give the source axes of x and y, and bits 4 to 6 the signs.
static bool unpackRotation(double number, m3VoxOrientation* orientation) {
    uint32_t bits = isWhole(number, 0.0, 127.0) ? (uint32_t)number : 0;
    uint32_t x = bits & 3, y = bits >> 2 & 3;
    *orientation = (m3VoxOrientation){{(uint8_t)x, (uint8_t)y, (uint8_t)(3 - x - y)},
                                      {bits >> 4 & 1, bits >> 5 & 1, bits >> 6 & 1}};
    return x < 3 && y < 3 && x != y;
}

static m3Result readPlacement(Node* node, m3VoxDictionary frame, m3Error* error) {
    double rotation = identityRotation, translation[3] = {0.0};
    if (!m3VoxText_Numbers(m3VoxDictionary_Find(frame, "_r"), &rotation, 1) ||
        !unpackRotation(rotation, &node->placement.orientation)) {
        return m3VoxChunk_Refuse(&node->chunk, error, m3_errorFormat, "its _r is not a rotation");
    }
    bool isValid = m3VoxText_Numbers(m3VoxDictionary_Find(frame, "_t"), translation, 3);
    for (int32_t i = 0; i < 3; ++i) {
        if (!isValid || !isWhole(translation[i], -M3_VOX_MAX_OFFSET, M3_VOX_MAX_OFFSET)) {
            return m3VoxChunk_Refuse(&node->chunk, error, m3_errorFormat,
                                     "its _t is not three whole numbers of at most %d",
                                     M3_VOX_MAX_OFFSET);
        }
        node->placement.translation[i] = (int32_t)translation[i];
    }
    return m3_success;
}

// Returns the earliest of a node's keyframes, which need not be the first listed, nor frame 0. A
// shape's keyframes each start with a model.
static m3VoxDictionary readEarliestFrame(m3VoxChunk* chunk, uint32_t* model) {
    m3VoxDictionary earliest = {0};
    double earliestTime = 0.0;
    uint32_t count = m3VoxChunk_Word(chunk);
    chunk->isCutShort |= model != NULL && count == 0;
    for (uint32_t i = 0; i < count && !chunk->isCutShort; ++i) {
        uint32_t frameModel = model != NULL ? m3VoxChunk_Word(chunk) : 0;
        m3VoxDictionary frame = m3VoxChunk_Dictionary(chunk);
        double time = 0.0;
        m3VoxText_Numbers(m3VoxDictionary_Find(frame, "_f"), &time, 1);
        if (i == 0 || time < earliestTime) {
            earliest = frame;
            earliestTime = time;
            if (model != NULL) {
                *model = frameModel;
            }
        }
    }
    return earliest;
}

static m3Result readNode(Node* node, m3Error* error) {
    m3VoxChunk* chunk = &node->chunk;
    node->isLayer = m3VoxChunk_Is(chunk, "LAYR");
    node->id = m3VoxChunk_Word(chunk);
    m3VoxDictionary attributes = m3VoxChunk_Dictionary(chunk);
    m3VoxText hidden = m3VoxDictionary_Find(attributes, "_hidden");
    node->isHidden = hidden.length > 0 && hidden.bytes[0] == '1';
    node->name = m3VoxDictionary_Find(attributes, "_name");

    m3VoxDictionary frame = {0};
    if (m3VoxChunk_Is(chunk, "nTRN")) {
        node->target = m3VoxChunk_Word(chunk);
        m3VoxChunk_Word(chunk); // reserved
        node->layer = m3VoxChunk_Word(chunk);
        frame = readEarliestFrame(chunk, NULL);
    } else if (m3VoxChunk_Is(chunk, "nGRP")) {
        node->target = m3VoxChunk_Word(chunk);
        chunk->isCutShort |= node->target > chunk->left / 4;
    } else if (m3VoxChunk_Is(chunk, "nSHP")) {
        readEarliestFrame(chunk, &node->target);
    }
    m3Result result = m3VoxChunk_CheckWhole(chunk, error);
    return result == m3_success ? readPlacement(node, frame, error) : result;
}

static int compareNodes(const void* left, const void* right) {
    const Node* a = left;
    const Node* b = right;
    return a->isLayer != b->isLayer ? a->isLayer - b->isLayer : (a->id > b->id) - (a->id < b->id);
}

static Node* findNode(const Scene* scene, bool isLayer, uint32_t id) {
    Node key = {.isLayer = isLayer, .id = id};
    return bsearch(&key, scene->nodes, scene->nodeCount, sizeof key, compareNodes);
}

static m3Result readNodes(Scene* scene, const m3VoxSource* source) {
    m3Result result = m3_success;
    m3VoxChunk rest = source->main, chunk;
    while (result == m3_success && m3VoxChunk_Next(&rest, source->file, &chunk)) {
        if (m3VoxChunk_Is(&chunk, "nTRN") || m3VoxChunk_Is(&chunk, "nGRP") ||
            m3VoxChunk_Is(&chunk, "nSHP") || m3VoxChunk_Is(&chunk, "LAYR")) {
            Node* node = &scene->nodes[scene->nodeCount++];
            node->chunk = chunk;
            result = readNode(node, scene->error);
        }
    }
    qsort(scene->nodes, scene->nodeCount, sizeof *scene->nodes, compareNodes);
    for (size_t i = 1; i < scene->nodeCount && result == m3_success; ++i) {
        const Node* node = &scene->nodes[i];
        if (compareNodes(node - 1, node) == 0) {
            return m3VoxChunk_Refuse(&node->chunk, scene->error, m3_errorFormat,
                                     "another chunk has its id, %d", (int32_t)node->id);
        }
    }
    return result;
}

static Placement compose(const Placement* parent, const Placement* child) {
    Placement result;
    for (int32_t i = 0; i < 3; ++i) {
        uint8_t axis = parent->orientation.axis[i];
        bool flip = parent->orientation.flip[i];
        result.orientation.axis[i] = child->orientation.axis[axis];
        result.orientation.flip[i] = flip != child->orientation.flip[axis];
        result.translation[i] = parent->translation[i] + (flip ? -1 : 1) * child->translation[axis];
    }
    return result;
}

// A node places its model's pivot, the corner of the cell at half its size. With no scene graph,
// the pivot is the model's own corner. Along a flipped axis the far corner becomes the grid's.
static void addInstance(m3Vox* vox, uint32_t model, Placement placement, bool isCentred,
                        m3VoxText name) {
    m3VoxInstance* instance = &vox->instances[vox->instanceCount++];
    *instance =
        (m3VoxInstance){name.bytes, name.length, (int32_t)model, placement.orientation, {0}};
    for (int32_t i = 0; i < 3; ++i) {
        int32_t side = vox->models[model].size[placement.orientation.axis[i]];
        int32_t pivot = isCentred ? side / 2 : 0;
        instance->offset[i] =
            placement.translation[i] + (placement.orientation.flip[i] ? pivot - side : -pivot);
    }
}

static uint64_t orientationBit(m3VoxOrientation orientation) {
    int32_t axes = 2 * orientation.axis[0] + (orientation.axis[1] > orientation.axis[2]);
    int32_t flips = 4 * orientation.flip[0] + 2 * orientation.flip[1] + orientation.flip[2];
    return UINT64_C(1) << (8 * axes + flips);
}

// Instances of one model in one orientation can share a grid, so only the first costs bricks.
static void chargeFor(Scene* scene, m3VoxModel* model, m3VoxOrientation orientation) {
    uint64_t bit = orientationBit(orientation);
    scene->solidCount += model->solidCount;
    scene->brickCount += (model->orientations & bit) == 0 ? model->brickCount : 0;
    model->orientations |= bit;
}

static m3Result placeShape(Scene* scene, const Node* shape, Placement placement, m3VoxText name) {
    m3Vox* vox = scene->vox;
    if (shape->target >= (uint32_t)vox->modelCount) {
        return m3VoxChunk_Refuse(&shape->chunk, scene->error, m3_errorFormat,
                                 "it names model %d, and the file has %d", (int32_t)shape->target,
                                 vox->modelCount);
    }
    chargeFor(scene, &vox->models[shape->target], placement.orientation);
    if (vox->instanceCount == M3_VOX_MAX_INSTANCES || scene->solidCount > M3_VOX_MAX_CELLS ||
        scene->brickCount > M3_VOX_MAX_BRICKS) {
        return m3VoxChunk_Refuse(&shape->chunk, scene->error, m3_errorLimit,
                                 "the nTRN and nGRP chunks above it place it so often that the "
                                 "scene passes the limit of %d instances, %d cells or %d bricks",
                                 M3_VOX_MAX_INSTANCES, M3_VOX_MAX_CELLS, M3_VOX_MAX_BRICKS);
    }
    addInstance(vox, shape->target, placement, true, name);
    return m3_success;
}

static bool isNearOrigin(const Placement* placement) {
    const int32_t* t = placement->translation;
    return abs(t[0]) <= M3_VOX_MAX_OFFSET && abs(t[1]) <= M3_VOX_MAX_OFFSET &&
           abs(t[2]) <= M3_VOX_MAX_OFFSET;
}

// What a node inherits from those above it.
typedef struct Path {
    const m3VoxChunk* parent;
    Placement placement;
    m3VoxText name;
    int32_t depth;
} Path;

static m3Result checkVisit(Scene* scene, const Node* node, uint32_t id, const Path* path) {
    if (node == NULL) {
        return m3VoxChunk_Refuse(path->parent, scene->error, m3_errorFormat,
                                 "no nTRN, nGRP or nSHP has the id of its child, %d", (int32_t)id);
    }
    if (node->isBeingVisited) {
        return m3VoxChunk_Refuse(path->parent, scene->error, m3_errorFormat,
                                 "the scene graph has a cycle: its child, the %s with id %d, is "
                                 "also above it",
                                 node->chunk.id, (int32_t)id);
    }
    if (++scene->visits > maxVisits || path->depth >= M3_VOX_MAX_DEPTH) {
        return m3VoxChunk_Refuse(path->parent, scene->error, m3_errorLimit,
                                 "the scene graph passes the limit of %d nodes, or %d deep",
                                 maxVisits, M3_VOX_MAX_DEPTH);
    }
    return m3_success;
}

static m3Result visit(Scene* scene, uint32_t id, const Path* above) {
    Node* node = findNode(scene, false, id);
    m3Result result = checkVisit(scene, node, id, above);
    if (result != m3_success || node == NULL) {
        return result;
    }
    bool isTransform = m3VoxChunk_Is(&node->chunk, "nTRN");
    const Node* layer = isTransform ? findNode(scene, true, node->layer) : NULL;
    if (node->isHidden || (layer != NULL && layer->isHidden)) {
        return m3_success;
    }
    Path path = {&node->chunk, compose(&above->placement, &node->placement),
                 node->name.length > 0 ? node->name : above->name, above->depth + 1};
    if (!isNearOrigin(&path.placement)) {
        return m3VoxChunk_Refuse(&node->chunk, scene->error, m3_errorLimit,
                                 "it is over %d cells from the origin", M3_VOX_MAX_OFFSET);
    }
    if (m3VoxChunk_Is(&node->chunk, "nSHP")) {
        return placeShape(scene, node, path.placement, path.name);
    }

    node->isBeingVisited = true;
    m3VoxChunk children = node->chunk;
    for (uint32_t i = 0; i < (isTransform ? 1 : node->target) && result == m3_success; ++i) {
        result = visit(scene, isTransform ? node->target : m3VoxChunk_Word(&children), &path);
    }
    node->isBeingVisited = false;
    return result;
}

m3Result m3Vox_ReadScene(m3Vox* vox, const m3VoxSource* source) {
    size_t graphCount = m3VoxSource_Count(source, "nTRN") + m3VoxSource_Count(source, "nGRP") +
                        m3VoxSource_Count(source, "nSHP");
    size_t nodeCount = graphCount + m3VoxSource_Count(source, "LAYR");
    if (nodeCount > maxVisits) {
        return m3VoxChunk_Refuse(&source->main, source->error, m3_errorLimit,
                                 "it passes the limit of %d nodes and layers", maxVisits);
    }
    // Room for the most instances costs no resident memory until it is written.
    vox->instances = malloc(M3_VOX_MAX_INSTANCES * sizeof *vox->instances);
    Scene scene = {
        .vox = vox, .error = source->error, .nodes = calloc(nodeCount + 1, sizeof(Node))};
    Path root = {.parent = &source->main, .placement.orientation = M3_VOX_Y_UP};
    m3Result result = m3_success;
    if (vox->instances == NULL || scene.nodes == NULL) {
        result = m3VoxChunk_Refuse(&source->main, source->error, m3_errorCapacity, "out of memory");
    } else if (graphCount > 0) {
        result = readNodes(&scene, source);
        result = result == m3_success ? visit(&scene, 0, &root) : result;
    } else {
        // After a PACK, the models are the frames of an animation.
        int32_t placed = m3VoxSource_Count(source, "PACK") > 0 ? 1 : vox->modelCount;
        for (int32_t model = 0; model < placed; ++model) {
            addInstance(vox, (uint32_t)model, root.placement, false, root.name);
        }
    }
    free(scene.nodes);
    return result;
}
