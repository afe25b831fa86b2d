// Copies a stored file from standard input to standard output with its checksums made right, so
// that a spec can forge one that is whole but untrue. The layout is in docs/formats.md.
#include "core/hash.h"

#include <stdio.h>
#include <string.h>

static size_t seal(unsigned char* bytes, size_t size, uint64_t* checksum) {
    for (size_t at = 0; at < size; at += 4096) {
        *checksum = m3HashBytes(*checksum, bytes + at, size - at < 4096 ? size - at : 4096);
    }
    memcpy(bytes + size, checksum, sizeof *checksum);
    return size + sizeof *checksum;
}

int main(void) {
    static unsigned char file[1 << 20];
    size_t size = fread(file, 1, sizeof file, stdin);
    uint64_t checksum = 0;
    for (size_t at = seal(file, 16, &checksum); at < size;) {
        size_t head = 4, payload = 0;
        do {
            payload |= (size_t)(file[at + head] & 0x7f) << (7 * (head - 4));
        } while (file[at + head++] & 0x80);
        at += seal(file + at, head + payload, &checksum);
    }
    return fwrite(file, 1, size, stdout) != size;
}
