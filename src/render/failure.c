#include "render/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local jmp_buf escape;
static _Thread_local char* reason;

bool m3Attempt(void (*work)(void* context), void* context, char message[m3_failureSize]) {
    reason = message;
    if (setjmp(escape) != 0) {
        return false;
    }
    work(context);
    return true;
}

void m3GiveUp(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, m3_failureSize, format, arguments);
    va_end(arguments);
    longjmp(escape, 1);
}
