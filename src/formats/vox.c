// Opening a .vox file: its header and the lengths of its chunks, then each part in turn.
#include "formats/vox_chunk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    oldestVersion = 150,
    newestVersion = 200
};

static m3Result refuseHeader(m3Error* error, m3Result result, const char* cause) {
    *error = (m3Error){.result = result, .field = "VOX "};
    snprintf(error->message, sizeof error->message, "VOX header: %s", cause);
    return result;
}

// MAIN is framed by hand, since a file that is cut short should blame the chunk where it ends.
static m3Result frameChunks(m3VoxSource* source, m3VoxChunk rest) {
    m3VoxChunk* main = &source->main;
    *main = (m3VoxChunk){.id = "MAIN", .position = (size_t)(rest.next - source->file)};
    const uint8_t* id = m3VoxChunk_Bytes(&rest, 4);
    uint32_t contentBytes = m3VoxChunk_Word(&rest);
    uint32_t childBytes = m3VoxChunk_Word(&rest);
    if (m3VoxChunk_Bytes(&rest, contentBytes) == NULL || memcmp(id, "MAIN", 4) != 0) {
        return m3VoxChunk_Refuse(main, source->error, m3_errorFormat, "it is missing or cut short");
    }
    main->next = rest.next;
    main->left = childBytes < rest.left ? childBytes : rest.left;

    for (m3VoxChunk children = *main, chunk; children.left > 0;) {
        if (!m3VoxChunk_Next(&children, source->file, &chunk)) {
            return m3VoxChunk_Refuse(&chunk, source->error, m3_errorFormat,
                                     "it runs past the end of the file, which is cut short or "
                                     "damaged");
        }
    }
    if (childBytes > rest.left) {
        return m3VoxChunk_Refuse(main, source->error, m3_errorFormat,
                                 "the file is cut short by %zu bytes", childBytes - rest.left);
    }
    return m3_success;
}

static m3Result readFile(m3Vox* vox, m3VoxSource* source, size_t size) {
    m3VoxChunk rest = {.next = source->file, .left = size};
    const uint8_t* magic = m3VoxChunk_Bytes(&rest, 4);
    uint32_t version = m3VoxChunk_Word(&rest);
    if (rest.isCutShort || memcmp(magic, "VOX ", 4) != 0) {
        return refuseHeader(source->error, m3_errorFormat, "this is not a MagicaVoxel file");
    }
    if (version < oldestVersion || version > newestVersion) {
        char cause[64];
        snprintf(cause, sizeof cause, "version %u is not from %d to %d", version, oldestVersion,
                 newestVersion);
        return refuseHeader(source->error, m3_errorVersion, cause);
    }
    vox->version = (int32_t)version;

    m3Result result = frameChunks(source, rest);
    if (result == m3_success) {
        result = m3Vox_ReadPalette(vox, source);
    }
    if (result == m3_success) {
        result = m3Vox_ReadModels(vox, source);
    }
    return result == m3_success ? m3Vox_ReadScene(vox, source) : result;
}

m3Result m3OpenVox(const void* data, size_t size, m3Vox* vox, m3Error* error) {
    m3Error unread;
    m3VoxSource source = {.file = data, .error = error != NULL ? error : &unread};
    if (data == NULL || vox == NULL) {
        return refuseHeader(source.error, m3_errorInvalid, "data and vox must not be null");
    }
    *vox = (m3Vox){0};
    m3Result result = readFile(vox, &source, size);
    if (result != m3_success) {
        m3CloseVox(vox);
    }
    return result;
}

void m3CloseVox(m3Vox* vox) {
    if (vox != NULL) {
        free(vox->models);
        free(vox->instances);
        *vox = (m3Vox){0};
    }
}
