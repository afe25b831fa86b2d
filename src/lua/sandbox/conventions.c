#define _POSIX_C_SOURCE 200809L

#include "lua/sandbox/conventions.h"

#include <locale.h>

m3Conventions m3EnterConventions(void) {
    locale_t standard = newlocale(LC_ALL_MASK, "C", NULL);
    m3Conventions host = {.locale = standard ? uselocale(standard) : NULL};
    fegetenv(&host.floats);
    fesetenv(FE_DFL_ENV);
    return host;
}

void m3LeaveConventions(const m3Conventions* host) {
    fesetenv(&host->floats);
    if (host->locale) {
        freelocale(uselocale(host->locale));
    }
}
