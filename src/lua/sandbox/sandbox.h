// A sandbox: a second Lua state, for scripts that are not trusted and must be repeatable.
//
// All of its memory is in one arena, so a copy of that saves it and a copy back rewinds it.
// Nothing in it may own memory outside. Its world is the host's, on loan. Values cross between the
// two states only as copies, and an error is only ever raised in the state that is being written.
#pragma once

#include "lua/confinement.h"
#include "lua/sandbox/arena.h"
#include "lua/world.h"

// What one call into the sandbox may spend, and what it has left.
typedef struct m3Budget {
    int64_t instructions;
    double seconds; // of the calling thread's processor time
    size_t memoryBytes;

    int64_t instructionsLeft;
    double startedAt;   // by the processor's clock
    double reviewAt;    // by the wall clock, which is far cheaper to read
    size_t collectAt;   // bytes in use
    size_t refusedSize; // of an allocation that failed, and has not succeeded since
    const char* spent;  // "time" or "memory" once either has run out
} m3Budget;

// The first failure of a call. It is plain text, since the sandbox may have no memory left.
typedef struct m3Fault {
    bool isSet;
    char message[1024];
    char file[256];
    int line;
    char traceback[4096];
} m3Fault;

typedef struct m3Sandbox {
    const m3LuaType* type;
    lua_State* L; // null once closed
    m3Arena* arena;
    m3LuaConfinement confinement;
    m3LuaWorld* lender;
    const char* folder; // a real path
    m3Budget budget;
    m3Fault fault;
    m3LuaBytes printed;
    m3LuaBytes opened; // for each file asked for, its path and its stamp, each ending in a zero
} m3Sandbox;

// In the sandbox's registry, the world on loan.
#define M3_SANDBOX_WORLD_KEY "mortar.borrowed_world"

static inline m3Sandbox* m3SandboxOf(lua_State* L) {
    void* sandbox = NULL;
    lua_getallocf(L, &sandbox);
    return sandbox;
}

// ---- budget.c ----

// A lua_Alloc whose context is the sandbox.
void* m3Sandbox_Allocate(void* context, void* block, size_t oldSize, size_t size);

// Gives a call that will run on `thread` a full budget.
void m3Sandbox_StartBudget(m3Sandbox* sandbox, lua_State* thread);

// Counts work done in C as so many instructions, and raises if the budget is spent.
void m3Sandbox_Charge(lua_State* L, int64_t instructions);

// Notes why a thread has died, unless the call has a fault already.
void m3Sandbox_Blame(m3Sandbox* sandbox, lua_State* thread);

// ---- collector.c ----

void m3Sandbox_Collect(lua_State* L);

// Notes a metatable that a script can write to, and so may make weak. The index is absolute.
void m3Sandbox_WatchMetatable(lua_State* L, int index);

// ---- fault.c ----

// Fills in a fault from a thread's stack, unless it is set.
void m3Fault_Note(m3Fault* fault, lua_State* thread, const char* message);
void m3Fault_Push(const m3Fault* fault, lua_State* host);

// ---- folder.c ----

// For the sandbox's m3LuaConfinement.
const char* m3Sandbox_Locate(lua_State* L, const char* path, const char** refusal);

// Pushes a path with its links resolved, or returns null and sets errno.
const char* m3LuaPushRealPath(lua_State* L, const char* path);

// Pushes a text that changes when a file does, or when it comes or goes.
const char* m3LuaPushFileStamp(lua_State* L, const char* path);

// ---- transfer.c ----

// Pushes onto `to` a copy of a value of `from`. What is not plain data becomes its type's name.
void m3LuaTransfer(lua_State* from, int index, lua_State* to);

// ---- The library. Each adds functions to the table on top. ----

void m3Sandbox_OpenGuards(lua_State* L);
void m3Sandbox_OpenOrder(lua_State* L);
void m3Sandbox_OpenLists(lua_State* L);
void m3Sandbox_OpenPatterns(lua_State* L);
void m3Sandbox_OpenMath(lua_State* L);

// Adds `sandbox` to the host's `core`.
void m3LuaOpenSandbox(lua_State* L);
