// A C host runs a scene in the sandbox; and the sandbox's arena against a plain model.
#define _XOPEN_SOURCE 700

#include "check.h"
#include "lua/sandbox/arena.h"

#include <fenv.h>
#include <mortar/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Host {
    char path[64];
    char text[1024]; // the last that was printed
    m3Scene* scene;
} Host;

static void keepText(const char* text, void* context) {
    Host* host = context;
    (void)snprintf(host->text, sizeof(host->text), "%s", text);
}

// A ball with no gravity, whose speed from the first second on is `speed` plus the input.
static void writeScene(const Host* host, const char* extra) {
    FILE* file = fopen(host->path, "w");
    assert_non_null(file);
    (void)fprintf(file,
                  "return require('mortar').scene{ params = { speed = 2 }, input = { boost = 0 },\n"
                  "world = { gravity = { 0, 0, 0 }, enable_sleep = false },\n"
                  "setup = function(s) ball = s.world:add_body{ type = 'dynamic' }\n"
                  "  ball:add_sphere{ radius = 1 } print('ready', os) end,\n"
                  "tick = function(s) if s.step >= 60 then %s\n"
                  "  ball:set_linear_velocity{ s.params.speed + s.input.boost, 0, 0 } end end,\n"
                  "measure = function() return { x = ball:position().x } end }",
                  extra);
    assert_int_equal(0, fclose(file));
}

static m3SceneDef defOf(Host* host) {
    return (m3SceneDef){.path = host->path,
                        .instructionBudget = 1000000,
                        .print = keepText,
                        .printError = keepText,
                        .context = host};
}

static int openHost(void** state) {
    Host* host = malloc(sizeof(Host));
    *host = (Host){.path = "/tmp/mortar-scene-XXXXXX"};
    close(mkstemp(host->path));
    writeScene(host, "");
    m3SceneDef def = defOf(host);
    *state = host;
    return m3OpenScene(&def, &host->scene);
}

static int closeHost(void** state) {
    Host* host = *state;
    m3CloseScene(host->scene);
    unlink(host->path);
    free(host);
    return 0;
}

static double placeOfBall(const Host* host) {
    double x = 0.0;
    assert_int_equal(m3_success, m3Scene_Measure(host->scene, "x", &x));
    return x;
}

TEST(hostStepsRetunesAndFeedsAScene) {
    Host* host = *state;
    assert_string_equal("ready\tnil", host->text);
    assert_int_equal(m3_success, m3Scene_Seek(host->scene, 120));
    assert_near(2.0, placeOfBall(host), 1e-4);
    assert_int_equal(m3_success, m3Scene_SetParam(host->scene, "speed", "5"));
    assert_near(5.0, placeOfBall(host), 1e-4);
    assert_int_equal(m3_success, m3Scene_SetInput(host->scene, "boost", "55"));
    assert_int_equal(m3_success, m3Scene_Step(host->scene));
    assert_near(6.0, placeOfBall(host), 1e-4);
    assert_int_equal(121, m3World_GetStepCount(m3Scene_GetWorld(host->scene)));
}

TEST(hostOutlivesAnEndlessLoop) {
    Host* host = *state;
    assert_int_equal(m3_success, m3Scene_Seek(host->scene, 90));
    writeScene(host, "while true do end");
    assert_int_equal(m3_errorState, m3Scene_Refresh(host->scene));
    assert_non_null(strstr(host->text, ":5: the script ran past its time budget"));
    assert_non_null(strstr(host->text, "at step 60"));
    assert_near(1.0, placeOfBall(host), 1e-4);

    writeScene(host, "s:finish()");
    assert_int_equal(m3_success, m3Scene_Refresh(host->scene));
    assert_true(m3Scene_IsFinished(host->scene));
    assert_int_equal(61, m3Scene_GetStepCount(host->scene));
}

TEST(hostsRoundingModeChangesNoResult) {
    Host* host = *state;
    writeScene(host, "print(('%a %a'):format(s.params.speed, s.step / 180))");
    assert_int_equal(0, fesetround(FE_UPWARD));
    m3Scene_Refresh(host->scene);
    m3Scene_SetParam(host->scene, "speed", "0.3");
    m3Scene_Seek(host->scene, 61);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(FE_UPWARD, mode);
    assert_string_equal("0x1.3333333333333p-2 0x1.5555555555555p-2", host->text);
}

TEST(hostIsToldOfItsOwnMistakes) {
    Host* host = *state;
    assert_int_equal(m3_errorInvalid, m3Scene_SetParam(host->scene, "sped", "1"));
    assert_non_null(strstr(host->text, "did you mean 'speed'"));
    assert_int_equal(m3_errorInvalid, m3Scene_SetInput(host->scene, "boost", NULL));
    assert_int_equal(m3_errorInvalid, m3Scene_Measure(host->scene, "y", &(double){0}));
    assert_int_equal(m3_errorInvalid, m3Scene_Seek(host->scene, -1));
    assert_int_equal(m3_errorInvalid, m3Scene_Step(NULL));

    m3SceneDef def = defOf(host);
    m3Scene* other = host->scene;
    def.path = "no such scene.lua";
    assert_int_equal(m3_errorInvalid, m3OpenScene(&def, &other));
    assert_null(other);
}

enum {
    blockCount = 64
};

// Each block is filled with its own index.
typedef struct Model {
    unsigned char* blocks[blockCount];
    size_t sizes[blockCount];
} Model;

static void churn(m3Arena* arena, Model* model, Random* random) {
    for (int32_t round = 0; round < 500; ++round) {
        int32_t i = randomInt(random, 0, blockCount - 1);
        int32_t mostBytes = 1 << randomInt(random, 1, 12);
        size_t size = (size_t)randomInt(random, 1, mostBytes);
        if (randomInt(random, 0, 2) == 0) {
            m3Arena_Release(arena, model->blocks[i]);
            model->blocks[i] = NULL;
            model->sizes[i] = 0;
            continue;
        }
        model->blocks[i] = m3Arena_Resize(arena, model->blocks[i], size);
        assert_true(model->blocks[i] && (uintptr_t)model->blocks[i] % 16 == 0);
        if (size > model->sizes[i]) {
            memset(model->blocks[i] + model->sizes[i], i, size - model->sizes[i]);
        }
        model->sizes[i] = size;
    }
}

static void checkBlocks(const m3Arena* arena, const Model* model) {
    for (int32_t i = 0; i < blockCount; ++i) {
        for (size_t at = 0; at < model->sizes[i]; ++at) {
            assert_int_equal(i, model->blocks[i][at]);
        }
        if (model->sizes[i] > 0) {
            assert_int_equal(m3Arena_GetSerial(arena, model->blocks[i]),
                             m3Arena_GetSerial(arena, model->blocks[i] + model->sizes[i] - 1));
        }
    }
}

TEST(arenaKeepsBlocksApartRewindsAndGivesAllBack) {
    m3Arena* arena = m3Arena_Create(1 << 20);
    size_t emptySize = m3Arena_GetImageSize(arena);
    Random random = {1};
    Model model = {0};
    for (int32_t round = 0; round < 20; ++round) {
        churn(arena, &model, &random);
        void* image = malloc(m3Arena_GetImageSize(arena));
        m3Arena_Save(arena, image);
        Model later = model;
        churn(arena, &later, &random);
        checkBlocks(arena, &later);
        m3Arena_Restore(arena, image);
        checkBlocks(arena, &model);
        free(image);
    }
    assert_null(m3Arena_Allocate(arena, 1 << 20));
    assert_null(m3Arena_Allocate(arena, SIZE_MAX));
    for (int32_t i = 0; i < blockCount; ++i) {
        m3Arena_Release(arena, model.blocks[i]);
    }
    assert_int_equal(0, m3Arena_GetUsedBytes(arena));
    assert_int_equal(emptySize, m3Arena_GetImageSize(arena));
    m3Arena_Destroy(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(hostStepsRetunesAndFeedsAScene, openHost, closeHost),
        cmocka_unit_test_setup_teardown(hostOutlivesAnEndlessLoop, openHost, closeHost),
        cmocka_unit_test_setup_teardown(hostsRoundingModeChangesNoResult, openHost, closeHost),
        cmocka_unit_test_setup_teardown(hostIsToldOfItsOwnMistakes, openHost, closeHost),
        cmocka_unit_test(arenaKeepsBlocksApartRewindsAndGivesAllBack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
