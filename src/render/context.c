// libepoxy aborts when it is asked for a function that no library has, so each is looked for first.
#include "render/context.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define INSTALL_ADVICE                                                                             \
    "; on Debian, install libegl1, libgl1, libegl-mesa0 and libgl1-mesa-dri, which need no "       \
    "graphics card"

enum {
    maxDevices = 8
};

// The library stays loaded, as libepoxy would keep it.
static bool hasLibrary(const char* name) {
    return dlopen(name, RTLD_LAZY) != NULL;
}

static bool hasOpenGl(void) {
    return hasLibrary("libGL.so.1") || hasLibrary("libOpenGL.so.0");
}

static bool tryDisplay(m3Context* context, EGLenum platform, void* device) {
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                                    3,
                                    EGL_CONTEXT_MINOR_VERSION,
                                    3,
                                    EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                    EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplayEXT(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL) ||
        !eglBindAPI(EGL_OPENGL_API)) {
        return false;
    }
    *context =
        (m3Context){display, eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted)};
    if (context->context &&
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->context)) {
        return true;
    }
    m3Context_Destroy(context);
    return false;
}

// Graphics cards come first among the devices, and Mesa's software one last.
static bool tryDevices(m3Context* context) {
    EGLDeviceEXT devices[maxDevices];
    EGLint count = 0;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
        eglQueryDevicesEXT(maxDevices, devices, &count);
    }
    for (EGLint i = 0; i < count; ++i) {
        if (tryDisplay(context, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
            return true;
        }
    }
    return false;
}

const char* m3Context_Create(m3Context* context) {
    if (!hasLibrary("libEGL.so.1") || !hasOpenGl()) {
        return "drawing needs the EGL and OpenGL libraries" INSTALL_ADVICE;
    }
    if (tryDevices(context) ||
        (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
         tryDisplay(context, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY))) {
        return NULL;
    }
    return "no EGL driver offers OpenGL 3.3" INSTALL_ADVICE;
}

// The display is left open, since other contexts of the process share it.
void m3Context_Destroy(m3Context* context) {
    if (context->context) {
        eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(context->display, context->context);
    }
    *context = (m3Context){0};
}

void m3Context_MakeCurrent(const m3Context* context) {
    if (context->context && eglGetCurrentContext() != context->context) {
        eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->context);
    }
}

const char* m3CheckCurrentContext(void) {
    if (!hasOpenGl() || !glGetString(GL_VERSION)) {
        return "no OpenGL context is current";
    }
    return epoxy_is_desktop_gl() && epoxy_gl_version() >= 33
               ? NULL
               : "the current context is older than OpenGL 3.3";
}
