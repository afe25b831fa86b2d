// Scenes for a C host: other people's Lua, run in the sandbox, with rewinding. Link mortar_lua.
#pragma once

#include <mortar/mortar.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A scene, its sandbox and its world. One thread at a time may use it.
typedef struct m3Scene m3Scene;

/// Takes a text, which has no newline at its end and lasts only for the call.
typedef void m3SceneTextFn(const char* text, void* context);

/// What a scene is opened from. A field left at zero takes its default.
typedef struct m3SceneDef {
    const char* path; ///< The scene's file. Its scripts can read that folder and no other.
    int64_t seed;
    int32_t workerCount;
    int64_t instructionBudget; ///< For the set-up, and for each step.
    double secondsBudget;      ///< Likewise, of the calling thread's processor time.
    size_t memoryBudget;       ///< In bytes.
    m3SceneTextFn* print;      ///< Gets each line that a script prints.
    m3SceneTextFn* printError; ///< Gets why a call failed: the file, line, step and traceback.
    void* context;             ///< Handed to both.
} m3SceneDef;

/// Runs a scene's file and its `setup`, or sets the scene to null. Here and below, a script that
/// fails is m3_errorState, and an argument or a file that will not do is m3_errorInvalid.
M3_API m3Result m3OpenScene(const m3SceneDef* def, m3Scene** scene);

/// Frees a scene and its world. Null is ignored.
M3_API void m3CloseScene(m3Scene* scene);

/// Takes one step, unless the scene has finished. A step that fails is undone.
M3_API m3Result m3Scene_Step(m3Scene* scene);

/// Goes back or on until so many steps have been taken.
M3_API m3Result m3Scene_Seek(m3Scene* scene, int64_t step);

/// Changes a parameter as if it had always had this value, which is written as for `--set`.
M3_API m3Result m3Scene_SetParam(m3Scene* scene, const char* name, const char* value);

/// Sets a declared input from the next step on. The value is written as for `--set`.
M3_API m3Result m3Scene_SetInput(m3Scene* scene, const char* name, const char* value);

/// If a file of the scene has changed, runs it again to the same step. A failure keeps the old run.
M3_API m3Result m3Scene_Refresh(m3Scene* scene);

/// Gives one number of what the scene's `measure` returns now.
M3_API m3Result m3Scene_Measure(m3Scene* scene, const char* name, double* value);

/// The world, to query and draw. Setting a parameter or refreshing may replace it.
M3_API const m3World* m3Scene_GetWorld(const m3Scene* scene);

M3_API int64_t m3Scene_GetStepCount(const m3Scene* scene);

/// Whether a script has called `scene:finish()`.
M3_API bool m3Scene_IsFinished(const m3Scene* scene);

#ifdef __cplusplus
}
#endif
