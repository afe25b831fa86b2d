// The little that the thread pool needs of Win32 or of POSIX threads, under one set of names.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

typedef SRWLOCK m3Lock;
typedef CONDITION_VARIABLE m3Signal;
typedef HANDLE m3Thread;
typedef unsigned m3ThreadResult;
#define M3_NEW_LOCK SRWLOCK_INIT
#define M3_NEW_SIGNAL CONDITION_VARIABLE_INIT

static inline void m3Lock_Take(m3Lock* lock) {
    AcquireSRWLockExclusive(lock);
}
static inline void m3Lock_Drop(m3Lock* lock) {
    ReleaseSRWLockExclusive(lock);
}
static inline void m3Lock_Destroy(m3Lock* lock) {
    (void)lock;
}
static inline void m3Signal_Wait(m3Signal* signal, m3Lock* lock) {
    SleepConditionVariableSRW(signal, lock, INFINITE, 0);
}
static inline void m3Signal_WakeOne(m3Signal* signal) {
    WakeConditionVariable(signal);
}
static inline void m3Signal_WakeAll(m3Signal* signal) {
    WakeAllConditionVariable(signal);
}
static inline void m3Signal_Destroy(m3Signal* signal) {
    (void)signal;
}

static inline bool m3Thread_Start(m3Thread* thread, size_t stackSize, m3ThreadResult run(void*),
                                  void* context) {
    *thread = (HANDLE)_beginthreadex(NULL, (unsigned)stackSize, run, context,
                                     STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *thread != NULL;
}
static inline void m3Thread_Join(m3Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

#else
#include <pthread.h>

typedef pthread_mutex_t m3Lock;
typedef pthread_cond_t m3Signal;
typedef pthread_t m3Thread;
typedef void* m3ThreadResult;
#define M3_NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define M3_NEW_SIGNAL PTHREAD_COND_INITIALIZER

static inline void m3Lock_Take(m3Lock* lock) {
    pthread_mutex_lock(lock);
}
static inline void m3Lock_Drop(m3Lock* lock) {
    pthread_mutex_unlock(lock);
}
static inline void m3Lock_Destroy(m3Lock* lock) {
    pthread_mutex_destroy(lock);
}
static inline void m3Signal_Wait(m3Signal* signal, m3Lock* lock) {
    pthread_cond_wait(signal, lock);
}
static inline void m3Signal_WakeOne(m3Signal* signal) {
    pthread_cond_signal(signal);
}
static inline void m3Signal_WakeAll(m3Signal* signal) {
    pthread_cond_broadcast(signal);
}
static inline void m3Signal_Destroy(m3Signal* signal) {
    pthread_cond_destroy(signal);
}

static inline bool m3Thread_Start(m3Thread* thread, size_t stackSize, m3ThreadResult run(void*),
                                  void* context) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, stackSize);
    bool started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}
static inline void m3Thread_Join(m3Thread thread) {
    pthread_join(thread, NULL);
}

#endif
