// The plain types that every other header uses, and the hooks for memory and threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(M3_BUILD)
#define M3_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define M3_API __attribute__((visibility("default")))
#else
#define M3_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// What a call that can fail returns. A refused call changes nothing.
typedef enum m3Result {
    m3_success = 0,
    m3_errorInvalid = -1,  ///< A null pointer, a NaN, or a value outside its domain.
    m3_errorLimit = -2,    ///< A value past one of the magnitude limits.
    m3_errorCapacity = -3, ///< A full pool or buffer, or an allocator that refused.
    m3_errorStale = -4,    ///< An id that names nothing.
    m3_errorState = -5,    ///< A call that the object's present state does not allow.
    m3_errorFormat = -6,   ///< Stored bytes that are cut short or damaged.
    m3_errorVersion = -7,  ///< Stored bytes from a newer release.
    m3_errorMismatch = -8, ///< A replay that left its recording.
} m3Result;

/// A direction, an offset or a velocity.
typedef struct m3Vec3 {
    float x, y, z;
} m3Vec3;

/// A point in the world, in metres.
typedef struct m3Pos3 {
    double x, y, z;
} m3Pos3;

/// A rotation, as a unit quaternion.
typedef struct m3Quat {
    float x, y, z, w;
} m3Quat;

/// A matrix, by columns.
typedef struct m3Mat3 {
    m3Vec3 cx, cy, cz;
} m3Mat3;

/// A place and an orientation in the world.
typedef struct m3Pose {
    m3Pos3 position;
    m3Quat rotation;
} m3Pose;

/// A box along the world's axes.
typedef struct m3Bounds {
    m3Pos3 lower, upper;
} m3Bounds;

typedef struct m3Sphere {
    m3Vec3 center;
    float radius;
} m3Sphere;

/// The points within `radius` of the segment between the two centres.
typedef struct m3Capsule {
    m3Vec3 center1, center2;
    float radius;
} m3Capsule;

/// Solid where dot(normal, p) < offset.
typedef struct m3Plane {
    m3Vec3 normal;
    float offset;
} m3Plane;

/// Where memory comes from. With both functions null, it is malloc and free. Blocks need the
/// alignment of malloc's, and need not be zeroed.
typedef struct m3Allocator {
    void* (*allocate)(size_t size, void* context); ///< May return null.
    void (*release)(void* block, size_t size, void* context);
    void* context;
} m3Allocator;

/// The most workers that share a step.
#define M3_MAX_WORKERS 64

/// A share of a step's work.
typedef void m3TaskFn(void* taskContext);

/// Has `task(taskContext)` run once, on any thread: now, later, or inside the finish call.
/// Returns a handle for that call, or null if the task has already run.
typedef void* m3EnqueueTaskFn(m3TaskFn* task, void* taskContext, void* userContext);

/// Returns when the task behind a handle has run.
typedef void m3FinishTaskFn(void* handle, void* userContext);

#ifdef __cplusplus
}
#endif
