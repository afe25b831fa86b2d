// The budgets of time and memory, and the collector's schedule.
//
// A hook runs at each call and every few instructions. Once a budget is spent, it raises every
// time, so `pcall` gains a script nothing. Library functions whose work is not bounded by the size
// of their arguments charge for it as they go.
#define _POSIX_C_SOURCE 200809L

#include "lua/sandbox/sandbox.h"

#include <stdio.h>
#include <time.h>

enum {
    instructionsPerHook = 100,
    fewArguments = 8,
    bytesPerInstruction = 16,
    leastGarbageBytes = 512 * 1024,
};

static const double secondsBetweenReviews = 0.01;

static double secondsOn(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double wallSeconds(void) {
#if defined(CLOCK_MONOTONIC_COARSE)
    return secondsOn(CLOCK_MONOTONIC_COARSE);
#else
    return secondsOn(CLOCK_MONOTONIC);
#endif
}

static double processorSeconds(void) {
    return secondsOn(CLOCK_THREAD_CPUTIME_ID);
}

// ---- Memory ----

// Lua answers a refusal by collecting and asking again, so only one that stands spends the budget.
void* m3Sandbox_Allocate(void* context, void* block, size_t oldSize, size_t size) {
    (void)oldSize;
    m3Sandbox* sandbox = context;
    if (size == 0) {
        m3Arena_Release(sandbox->arena, block);
        return NULL;
    }
    void* resized = m3Arena_Resize(sandbox->arena, block, size);
    if (!resized) {
        sandbox->budget.refusedSize = size;
    } else if (size == sandbox->budget.refusedSize) {
        sandbox->budget.refusedSize = 0;
    }
    return resized;
}

static void collect(lua_State* L, m3Sandbox* sandbox) {
    m3Sandbox_Collect(L);
    size_t used = m3Arena_GetUsedBytes(sandbox->arena);
    size_t garbage = used > leastGarbageBytes ? used : leastGarbageBytes;
    size_t halfOfRoom = (sandbox->budget.memoryBytes - used) / 2;
    sandbox->budget.collectAt = used + (garbage < halfOfRoom ? garbage : halfOfRoom);
}

static size_t worldBytes(const m3Sandbox* sandbox) {
    return sandbox->lender ? m3World_GetMemoryUsage(sandbox->lender->world).usedBytes : 0;
}

// ---- Running out ----

static void spendTime(m3Sandbox* sandbox, lua_State* thread, double limit, const char* unit) {
    char message[128];
    (void)snprintf(message, sizeof(message), "the script ran past its time budget of %.10g %s",
                   limit, unit);
    m3Fault_Note(&sandbox->fault, thread, message);
    sandbox->budget.spent = "time";
}

static void spendMemory(m3Sandbox* sandbox, lua_State* thread, const char* spender) {
    char message[128];
    (void)snprintf(message, sizeof(message), "the %s ran past its memory budget of %g MiB", spender,
                   (double)sandbox->budget.memoryBytes / (1024.0 * 1024.0));
    m3Fault_Note(&sandbox->fault, thread, message);
    sandbox->budget.spent = "memory";
}

static void review(m3Sandbox* sandbox, lua_State* L) {
    m3Budget* budget = &sandbox->budget;
    if (budget->refusedSize) {
        spendMemory(sandbox, L, "script");
    } else if (budget->instructionsLeft < 0) {
        spendTime(sandbox, L, (double)budget->instructions, "instructions");
    } else if (wallSeconds() >= budget->reviewAt) {
        budget->reviewAt = wallSeconds() + secondsBetweenReviews;
        if (processorSeconds() - budget->startedAt > budget->seconds) {
            spendTime(sandbox, L, budget->seconds, "s");
        } else if (worldBytes(sandbox) > budget->memoryBytes) {
            spendMemory(sandbox, L, "world");
        }
    }
}

void m3Sandbox_Charge(lua_State* L, int64_t instructions) {
    m3Sandbox* sandbox = m3SandboxOf(L);
    if (!sandbox->budget.spent) {
        sandbox->budget.instructionsLeft -= instructions;
        review(sandbox, L);
    }
    if (sandbox->budget.spent) {
        luaL_error(L, "the budget is spent");
    }
}

// A C function may read each of a million arguments, and all may be the same vast string.
static int64_t costOfCall(lua_State* L, lua_Debug* call) {
    int64_t cost = 1;
    if (lua_gettop(L) > fewArguments && lua_getinfo(L, "S", call) && call->what[0] == 'C') {
        for (int i = lua_gettop(L); i > 0; --i) {
            cost +=
                lua_type(L, i) == LUA_TSTRING ? (int64_t)lua_rawlen(L, i) / bytesPerInstruction : 0;
        }
    }
    return cost;
}

static void hook(lua_State* L, lua_Debug* event) {
    m3Sandbox* sandbox = m3SandboxOf(L);
    m3Sandbox_Charge(L, event->event == LUA_HOOKCOUNT ? instructionsPerHook : costOfCall(L, event));
    if (m3Arena_GetUsedBytes(sandbox->arena) > sandbox->budget.collectAt) {
        collect(L, sandbox);
    }
}

void m3Sandbox_StartBudget(m3Sandbox* sandbox, lua_State* thread) {
    m3Budget* budget = &sandbox->budget;
    budget->instructionsLeft = budget->instructions;
    budget->startedAt = processorSeconds();
    budget->reviewAt = 0.0;
    budget->refusedSize = 0;
    budget->spent = NULL;
    lua_sethook(thread, hook, LUA_MASKCALL | LUA_MASKCOUNT, instructionsPerHook);
}

void m3Sandbox_Blame(m3Sandbox* sandbox, lua_State* thread) {
    if (sandbox->budget.refusedSize && !sandbox->budget.spent) {
        spendMemory(sandbox, thread, "script");
    }
    bool isText = lua_gettop(thread) > 0 && lua_type(thread, -1) == LUA_TSTRING;
    const char* message = isText ? lua_tostring(thread, -1) : "an error that is not a string";
    if (lua_status(thread) == LUA_YIELD) {
        message = "attempt to yield outside a task or a coroutine";
    }
    m3Fault_Note(&sandbox->fault, thread, message);
}
