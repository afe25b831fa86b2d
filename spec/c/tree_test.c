// The tree finds exactly what a scan of every item finds, and stays shallow whatever it is fed.
#include <string.h>

#include "check.h"
#include "collision/tree_node.h"

enum {
    ITEMS = 1500,
    MANY = 100000
};

typedef struct Scene {
    m3Memory memory;
    m3Tree tree;
    m3Bounds bounds[ITEMS];
    bool isIn[ITEMS];
    int32_t visits[ITEMS];
} Scene;

static m3Bounds cubeAt(double x, double y, double z, float half) {
    return m3GrowBounds((m3Bounds){{x, y, z}, {x, y, z}}, half);
}

static m3Bounds randomBounds(Random* random, double origin, float largest) {
    m3Pos3 corner = m3Offset((m3Pos3){origin, 0.0, -origin}, randomVec3(random, -20.0f, 20.0f));
    return (m3Bounds){corner, m3Offset(corner, randomVec3(random, 0.0f, largest))};
}

static bool countVisit(int32_t item, void* context) {
    ((int32_t*)context)[item]++;
    return true;
}

static float countRayVisit(int32_t item, void* context) {
    countVisit(item, context);
    return 1.0f;
}

static bool rayMeets(m3Pos3 origin, m3Vec3 translation, m3Bounds bounds) {
    m3Vec3 lower = m3SubPos(bounds.lower, origin), upper = m3SubPos(bounds.upper, origin);
    double enter = 0.0, exit = 1.0;
    for (int32_t axis = 0; axis < 3; axis++) {
        double along = (double)m3Component(translation, axis);
        double a = (double)m3Component(lower, axis), b = (double)m3Component(upper, axis);
        if (along != 0.0) {
            enter = fmax(enter, fmin(a / along, b / along));
            exit = fmin(exit, fmax(a / along, b / along));
        } else if (a > 0.0 || b < 0.0) {
            return false;
        }
    }
    return enter <= exit;
}

static void checkQueries(Scene* scene, Random* random, double origin) {
    m3Bounds box = randomBounds(random, origin, 15.0f);
    memset(scene->visits, 0, sizeof scene->visits);
    m3Tree_Query(&scene->tree, &box, countVisit, scene->visits);
    for (int32_t i = 0; i < ITEMS; i++) {
        assert_int_equal(scene->visits[i],
                         scene->isIn[i] && m3BoundsOverlap(&box, &scene->bounds[i]));
    }
    m3Vec3 translation = randomVec3(random, -40.0f, 40.0f);
    if (randomInt(random, 0, 1)) {
        translation = m3AlongAxis(randomInt(random, 0, 2), translation.x);
    }
    memset(scene->visits, 0, sizeof scene->visits);
    m3Tree_CastRay(&scene->tree, box.lower, translation, countRayVisit, scene->visits);
    for (int32_t i = 0; i < ITEMS; i++) {
        assert_int_equal(scene->visits[i],
                         scene->isIn[i] && rayMeets(box.lower, translation, scene->bounds[i]));
    }
}

static void change(Scene* scene, Random* random, double origin, int32_t removals) {
    int32_t item = randomInt(random, 0, ITEMS - 1), choice = randomInt(random, 0, 99);
    m3Bounds* bounds = &scene->bounds[item];
    if (choice < removals) {
        if (scene->isIn[item]) {
            m3Tree_Remove(&scene->tree, item);
        }
    } else if (!scene->isIn[item]) {
        *bounds = randomBounds(random, origin, choice == 99 ? 40.0f : 3.0f);
        m3Tree_Insert(&scene->tree, item, bounds);
    } else {
        m3Vec3 step = m3Scale(choice > 90 ? 20.0f : 0.3f, randomVec3(random, -1.0f, 1.0f));
        *bounds = (m3Bounds){m3Offset(bounds->lower, step), m3Offset(bounds->upper, step)};
        m3Tree_Move(&scene->tree, item, bounds);
    }
    scene->isIn[item] = choice >= removals;
}

// Half of the items at once, as a step moves them.
static void shiftMany(m3Crew* crew, void* context) {
    Scene* scene = context;
    Random random = {scene->tree.round};
    int32_t landings[ITEMS], landingCount = 0, shiftCount = 0;
    for (int32_t item = 0; item < ITEMS; item++) {
        if (scene->isIn[item] && randomInt(&random, 0, 1)) {
            m3Bounds* bounds = &scene->bounds[item];
            m3Vec3 step = randomVec3(&random, -1.0f, 1.0f);
            *bounds = (m3Bounds){m3Offset(bounds->lower, step), m3Offset(bounds->upper, step)};
            landings[landingCount] = item;
            landingCount += !m3Tree_Shift(&scene->tree, item, bounds);
            shiftCount += 1;
        }
    }
    m3Tree_Refit(&scene->tree, crew, shiftCount);
    for (int32_t i = 0; i < landingCount; i++) {
        m3Tree_Land(&scene->tree, landings[i], &scene->bounds[landings[i]]);
    }
}

TEST(queriesMatchAScanThroughEveryKindOfChange) {
    static Scene scene;
    for (int32_t far = 0; far < 2; far++) {
        double origin = far ? 1e12 : 0.0;
        Random random = {7};
        memset(&scene, 0, sizeof scene);
        m3Tree_Reserve(&scene.tree, &scene.memory, ITEMS);
        m3Tree_Rebuild(&scene.tree);
        for (int32_t round = 0; round < 900; round++) {
            checkQueries(&scene, &random, origin);
            for (int32_t i = 0; i < 100; i++) {
                change(&scene, &random, origin, round / 150 % 3 == 1 ? 100 : 10);
            }
            if (round % 3 == 0) {
                m3Crew_Run(&(m3TaskSystem){0}, shiftMany, &scene);
            }
            if (round % 97 == 0) {
                m3Tree_Rebuild(&scene.tree);
            } else if (round % 5 == 0) {
                m3Tree_Tighten(&scene.tree);
            }
        }
        m3ReleaseAll(&scene.memory);
    }
}

static int32_t heightOf(const m3Tree* tree, int32_t index) {
    int32_t height = 0;
    for (int32_t lane = 0; index >= 0 && lane < tree->nodes[index].count; lane++) {
        height = m3MaxInt(height, 1 + heightOf(tree, tree->nodes[index].children[lane]));
    }
    return height;
}

// In proportion to the nodes that a random ray visits.
static double areaBelow(const m3Tree* tree, int32_t index) {
    const m3TreeNode* node = &tree->nodes[index];
    double area = 0.0;
    for (int32_t lane = 0; lane < node->count; lane++) {
        if (node->children[lane] >= 0) {
            double x = node->upper[0][lane] - node->lower[0][lane];
            double y = node->upper[1][lane] - node->lower[1][lane];
            double z = node->upper[2][lane] - node->lower[2][lane];
            area += x * y + y * z + z * x + areaBelow(tree, node->children[lane]);
        }
    }
    return area;
}

static m3Bounds inRows(int32_t i) {
    int32_t row = i / 300;
    return cubeAt(i % 300, 0.0, row, 0.5f);
}
static m3Bounds inALine(int32_t i) {
    return cubeAt(i, 0.0, 0.0, 0.5f);
}
static m3Bounds allAlike(int32_t i) {
    (void)i;
    return cubeAt(1.0, 2.0, 3.0, 0.5f);
}
static m3Bounds everFarther(int32_t i) {
    return cubeAt(pow(1.0003, i), 0.0, 0.0, 0.5f);
}

TEST(anyOrderOfArrivalGivesNearlyTheRebuiltTree) {
    m3Bounds (*const layouts[])(int32_t) = {inRows, inALine, allAlike, everFarther};
    for (int32_t k = 0; k < 4; k++) {
        m3Memory memory = {0};
        m3Tree tree;
        m3Tree_Reserve(&tree, &memory, MANY);
        for (int32_t i = 0; i < MANY; i++) {
            m3Bounds bounds = layouts[k](i);
            m3Tree_Insert(&tree, i, &bounds);
        }
        assert_in_range(heightOf(&tree, 0), 9, 24);
        double area = areaBelow(&tree, 0);
        m3Tree_Rebuild(&tree);
        assert_true(area < 2.0 * areaBelow(&tree, 0));

        // Moves with no tightening between them must not grow a chain either.
        for (int32_t i = 0; i < MANY / 10; i++) {
            m3Bounds bounds = inALine(-100 - i);
            m3Tree_Move(&tree, i, &bounds);
        }
        assert_in_range(heightOf(&tree, 0), 9, M3_TREE_LANDING_DEPTH + 1);
        m3ReleaseAll(&memory);
    }
}

TEST(onlyItemsThatWanderWearTheTopOfTheTree) {
    static Scene scene;
    m3Tree* tree = &scene.tree;
    m3Tree_Reserve(tree, &scene.memory, ITEMS);
    for (int32_t i = 0; i < ITEMS; i++) {
        int32_t layer = i / 100;
        scene.bounds[i] = cubeAt(2 * (i % 10), 2 * (i / 10 % 10), 2 * layer, 0.5f);
        m3Tree_Insert(tree, i, &scene.bounds[i]);
    }
    m3Tree_Rebuild(tree);
    const int32_t life = tree->nodes[M3_TREE_ROOT].life;
    for (int32_t i = 0; i < 10 * life; i++) {
        m3Bounds bounds = cubeAt(0.0, -0.1 * (i % 7), 0.0, 0.5f);
        m3Tree_Land(tree, 0, &bounds);
        m3Tree_Tighten(tree);
        assert_int_equal(tree->nodes[M3_TREE_ROOT].life, life);
    }

    // Each drifts at its own slow pace to a new place, until all are mixed.
    Random random = {5};
    static m3Vec3 paces[ITEMS];
    for (int32_t i = 0; i < ITEMS; i++) {
        paces[i] = m3Scale(0.005f,
                           m3SubPos(randomBounds(&random, 0.0, 1.0f).lower, scene.bounds[i].lower));
    }
    for (int32_t i = 0; i < 200 * ITEMS; i++) {
        m3Bounds* bounds = &scene.bounds[i % ITEMS];
        *bounds = (m3Bounds){m3Offset(bounds->lower, paces[i % ITEMS]),
                             m3Offset(bounds->upper, paces[i % ITEMS])};
        m3Tree_Move(tree, i % ITEMS, bounds);
        m3Tree_Tighten(tree);
    }
    double area = areaBelow(tree, 0);
    m3Tree_Rebuild(tree);
    assert_true(area < 2.0 * areaBelow(tree, 0));
    m3ReleaseAll(&scene.memory);
}

static float stopAtFirst(int32_t item, void* context) {
    countVisit(item, context);
    return 0.25f;
}

static bool stopAtOnce(int32_t item, void* context) {
    (void)item;
    return !countVisit(0, context);
}

TEST(aVisitorCanEndAQueryOrShortenARay) {
    m3Memory memory = {0};
    m3Tree tree;
    m3Tree_Reserve(&tree, &memory, 64);
    for (int32_t i = 0; i < 64; i++) {
        m3Bounds bounds = inALine(i);
        m3Tree_Insert(&tree, i, &bounds);
    }
    int32_t visits[64] = {0}, count = 0;
    m3Tree_CastRay(&tree, (m3Pos3){-0.5, 0.5, 0.0}, (m3Vec3){64.0f, 0.0f, 0.0f}, stopAtFirst,
                   visits);
    for (int32_t i = 0; i < 64; i++) {
        assert_int_equal(visits[i], i <= 16);
    }
    m3Bounds everything = cubeAt(0.0, 0.0, 0.0, INFINITY);
    m3Tree_Query(&tree, &everything, stopAtOnce, &count);
    assert_int_equal(count, 1);
    m3ReleaseAll(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queriesMatchAScanThroughEveryKindOfChange),
        cmocka_unit_test(anyOrderOfArrivalGivesNearlyTheRebuiltTree),
        cmocka_unit_test(onlyItemsThatWanderWearTheTopOfTheTree),
        cmocka_unit_test(aVisitorCanEndAQueryOrShortenARay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
