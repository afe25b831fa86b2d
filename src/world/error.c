#include "world/error.h"

#include <stdio.h>
#include <string.h>

const char* m3GetResultName(m3Result result) {
    switch (result) {
    case m3_success:
        return "m3_success";
    case m3_errorInvalid:
        return "m3_errorInvalid";
    case m3_errorLimit:
        return "m3_errorLimit";
    case m3_errorCapacity:
        return "m3_errorCapacity";
    case m3_errorStale:
        return "m3_errorStale";
    case m3_errorState:
        return "m3_errorState";
    case m3_errorFormat:
        return "m3_errorFormat";
    case m3_errorVersion:
        return "m3_errorVersion";
    case m3_errorMismatch:
        return "m3_errorMismatch";
    }
    return "unknown result";
}

m3Result m3FailList(m3Error* error, m3Result result, const char* format, va_list arguments) {
    if (error) {
        *error = (m3Error){.result = result};
        vsnprintf(error->message, sizeof error->message, format, arguments);
    }
    return result;
}

m3Result m3Fail(m3Error* error, m3Result result, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    m3FailList(error, result, format, arguments);
    va_end(arguments);
    return result;
}

// What no longer fits falls off the end.
static void prepend(char* text, size_t capacity, const char* prefix) {
    size_t length = strlen(prefix);
    length = length < capacity ? length : capacity - 1;
    memmove(text + length, text, capacity - length);
    memcpy(text, prefix, length);
    text[capacity - 1] = '\0';
}

void m3Error_Within(m3Error* error, const char* format, ...) {
    char name[sizeof error->field];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    if (error->field[0] == '\0') {
        prepend(error->message, sizeof error->message, " ");
    } else if (error->field[0] != '[') {
        prepend(error->message, sizeof error->message, ".");
        prepend(error->field, sizeof error->field, ".");
    }
    prepend(error->message, sizeof error->message, name);
    prepend(error->field, sizeof error->field, name);
}

void m3Error_During(m3Error* error, const char* format, ...) {
    char activity[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(activity, sizeof activity, format, arguments);
    va_end(arguments);

    prepend(error->message, sizeof error->message, ": ");
    prepend(error->message, sizeof error->message, activity);
    error->field[0] = '\0';
    error->isMisuse = false;
}

m3Result m3FailArgument(m3Error* error, m3Result result, const char* field, const char* cause) {
    if (error) {
        m3Fail(error, result, "%s", cause);
        m3Error_Within(error, "%s", field);
        error->isMisuse = true;
    }
    return result;
}
