// The models of a .vox file. The nth SIZE goes with the nth XYZI or TDCZ, wherever they stand.
#include "formats/vox_model.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

// Where a model's solid cells go: they are counted, and written if there is a grid.
typedef struct Sink {
    const m3VoxModel* model;
    m3VoxOrientation orientation;
    m3Grid* grid;
    int64_t count;
    m3Result result;
} Sink;

static void putCell(Sink* sink, const int32_t cell[3], uint8_t value) {
    sink->count += 1;
    if (sink->grid == NULL || sink->result != m3_success) {
        return;
    }
    int32_t turned[3];
    for (int32_t i = 0; i < 3; ++i) {
        int32_t axis = sink->orientation.axis[i];
        turned[i] =
            sink->orientation.flip[i] ? sink->model->size[axis] - 1 - cell[axis] : cell[axis];
    }
    sink->result = m3Grid_SetVoxel(sink->grid, turned[0], turned[1], turned[2], value);
}

static m3Result readRecords(Sink* sink, m3Error* error) {
    const m3VoxModel* model = sink->model;
    const int32_t* size = model->size;
    for (int64_t i = 0; i < model->storedCount; ++i) {
        const uint8_t* record = model->cells.next + 4 * i;
        int32_t cell[3] = {record[0], record[1], record[2]};
        if (cell[0] >= size[0] || cell[1] >= size[1] || cell[2] >= size[2]) {
            return m3VoxChunk_Refuse(&model->cells, error, m3_errorFormat,
                                     "cell (%d, %d, %d) is outside its SIZE of %d by %d by %d",
                                     cell[0], cell[1], cell[2], size[0], size[1], size[2]);
        }
        if (record[3] != 0) {
            putCell(sink, cell, record[3]);
        }
    }
    return sink->result;
}

static bool inflateRow(z_stream* stream, uint8_t* row, int32_t length) {
    stream->next_out = row;
    stream->avail_out = (uInt)length;
    int status = inflate(stream, Z_NO_FLUSH);
    return (status == Z_OK || status == Z_STREAM_END) && stream->avail_out == 0;
}

// Teardown flushes a stream and leaves it open, with no last block and no checksum.
static bool hasNoMoreCells(z_stream* stream) {
    uint8_t cell;
    stream->next_out = &cell;
    stream->avail_out = 1;
    int status = inflate(stream, Z_FINISH);
    return (status == Z_STREAM_END || status == Z_BUF_ERROR) && stream->avail_out == 1;
}

// One row at a time, so that no stream can inflate past the size that it declared.
static m3Result inflateRows(Sink* sink, m3Error* error) {
    const m3VoxModel* model = sink->model;
    z_stream stream = {.next_in = model->cells.next, .avail_in = (uInt)model->cells.left};
    if (inflateInit(&stream) != Z_OK) {
        return m3VoxChunk_Refuse(&model->cells, error, m3_errorCapacity, "out of memory");
    }
    uint8_t row[M3_VOX_MAX_SIDE];
    int32_t rowCount = model->storedCount > 0 ? model->size[1] * model->size[2] : 0;
    bool isWhole = true;
    for (int32_t i = 0; i < rowCount && isWhole; ++i) {
        isWhole = inflateRow(&stream, row, model->size[0]);
        int32_t cell[3] = {0, i % model->size[1], i / model->size[1]};
        for (; isWhole && cell[0] < model->size[0]; ++cell[0]) {
            if (row[cell[0]] != 0) {
                putCell(sink, cell, row[cell[0]]);
            }
        }
    }
    isWhole = isWhole && hasNoMoreCells(&stream);
    inflateEnd(&stream);
    if (!isWhole) {
        return m3VoxChunk_Refuse(&model->cells, error, m3_errorFormat,
                                 "its zlib stream is damaged, or does not hold %lld cells",
                                 (long long)model->storedCount);
    }
    return sink->result;
}

static m3Result readCells(Sink* sink, m3Error* error) {
    bool isCompressed = m3VoxChunk_Is(&sink->model->cells, "TDCZ");
    return isCompressed ? inflateRows(sink, error) : readRecords(sink, error);
}

static m3Result readSize(m3VoxChunk* chunk, int32_t size[3], m3Error* error) {
    for (int32_t axis = 0; axis < 3; ++axis) {
        size[axis] = (int32_t)m3VoxChunk_Word(chunk);
        if (size[axis] < 0 || size[axis] > M3_VOX_MAX_SIDE) {
            return m3VoxChunk_Refuse(chunk, error, size[axis] < 0 ? m3_errorFormat : m3_errorLimit,
                                     "a side of %d cells is not from 0 to %d", size[axis],
                                     M3_VOX_MAX_SIDE);
        }
    }
    return m3VoxChunk_CheckWhole(chunk, error);
}

// Steps past the head of a model's cells, and finds how many it stores.
static m3Result readCellsHead(m3VoxModel* model, m3Error* error) {
    m3VoxChunk* chunk = &model->cells;
    if (m3VoxChunk_Is(chunk, "XYZI")) {
        model->storedCount = m3VoxChunk_Word(chunk);
        chunk->isCutShort |= (size_t)model->storedCount > chunk->left / 4;
        return m3VoxChunk_CheckWhole(chunk, error);
    }
    int32_t size[3] = {0};
    m3Result result = readSize(chunk, size, error);
    model->storedCount = (int64_t)size[0] * size[1] * size[2];
    for (int32_t axis = 0; axis < 3 && result == m3_success; ++axis) {
        if (size[axis] != model->size[axis]) {
            return m3VoxChunk_Refuse(chunk, error, m3_errorFormat,
                                     "its size, %d by %d by %d, is not that of its SIZE", size[0],
                                     size[1], size[2]);
        }
    }
    return result;
}

static m3Result pairChunks(m3Vox* vox, const m3VoxSource* source) {
    m3VoxModel* sized = vox->models;
    m3VoxModel* filled = vox->models;
    m3Result result = m3_success;
    m3VoxChunk rest = source->main, chunk;
    while (result == m3_success && m3VoxChunk_Next(&rest, source->file, &chunk)) {
        if (m3VoxChunk_Is(&chunk, "SIZE")) {
            result = readSize(&chunk, sized++->size, source->error);
        } else if (m3VoxChunk_Is(&chunk, "XYZI") || m3VoxChunk_Is(&chunk, "TDCZ")) {
            filled++->cells = chunk;
        }
    }
    return result;
}

static int64_t countBricks(const m3VoxModel* model) {
    const int32_t* size = model->size;
    if (m3VoxChunk_Is(&model->cells, "TDCZ")) {
        return (int64_t)((size[0] + 7) / 8) * ((size[1] + 7) / 8) * ((size[2] + 7) / 8);
    }
    uint32_t rows[32][32] = {{0}};
    int64_t count = 0;
    for (int64_t i = 0; i < model->storedCount; ++i) {
        const uint8_t* record = model->cells.next + 4 * i;
        uint32_t* row = &rows[record[2] / 8][record[1] / 8];
        uint32_t bit = 1u << (record[0] / 8);
        count += (*row & bit) == 0;
        *row |= bit;
    }
    return count;
}

// The limit is checked for every model before any is inflated, so that a refusal is quick.
static m3Result checkCells(m3Vox* vox, m3Error* error) {
    m3Result result = m3_success;
    int64_t cells = 0, bricks = 0;
    for (int32_t i = 0; i < vox->modelCount; ++i) {
        m3VoxModel* model = &vox->models[i];
        result = readCellsHead(model, error);
        if (result != m3_success) {
            return result;
        }
        model->brickCount = countBricks(model);
        cells += model->storedCount;
        bricks += model->brickCount;
        if (cells > M3_VOX_MAX_CELLS || bricks > M3_VOX_MAX_BRICKS) {
            return m3VoxChunk_Refuse(&model->cells, error, m3_errorLimit,
                                     "the models pass the limit of %d cells or %d bricks",
                                     M3_VOX_MAX_CELLS, M3_VOX_MAX_BRICKS);
        }
    }
    for (int32_t i = 0; i < vox->modelCount && result == m3_success; ++i) {
        Sink counter = {.model = &vox->models[i]};
        result = readCells(&counter, error);
        vox->models[i].solidCount = counter.count;
    }
    return result;
}

m3Result m3Vox_ReadModels(m3Vox* vox, const m3VoxSource* source) {
    size_t sizes = m3VoxSource_Count(source, "SIZE");
    size_t lists = m3VoxSource_Count(source, "XYZI") + m3VoxSource_Count(source, "TDCZ");
    if (sizes != lists || sizes == 0) {
        return m3VoxChunk_Refuse(&source->main, source->error, m3_errorFormat,
                                 "it holds %zu SIZE and %zu XYZI or TDCZ chunks, and a model needs "
                                 "one of each",
                                 sizes, lists);
    }
    if (sizes > M3_VOX_MAX_INSTANCES) {
        return m3VoxChunk_Refuse(&source->main, source->error, m3_errorLimit,
                                 "its %zu SIZE chunks pass the limit of %d models", sizes,
                                 M3_VOX_MAX_INSTANCES);
    }
    vox->models = calloc(sizes, sizeof *vox->models);
    if (vox->models == NULL) {
        return m3VoxChunk_Refuse(&source->main, source->error, m3_errorCapacity, "out of memory");
    }
    vox->modelCount = (int32_t)sizes;
    m3Result result = pairChunks(vox, source);
    return result == m3_success ? checkCells(vox, source->error) : result;
}

static bool isOrientation(const m3VoxOrientation* orientation) {
    const uint8_t* axis = orientation->axis;
    return axis[0] < 3 && axis[1] < 3 && axis[0] != axis[1] && axis[2] == 3 - axis[0] - axis[1];
}

m3Result m3Vox_CreateGrid(const m3Vox* vox, int32_t model, m3VoxOrientation orientation,
                          m3Grid** grid) {
    if (vox == NULL || grid == NULL || model < 0 || model >= vox->modelCount ||
        !isOrientation(&orientation)) {
        return m3_errorInvalid;
    }
    Sink sink = {.model = &vox->models[model], .orientation = orientation};
    int32_t size[3];
    for (int32_t i = 0; i < 3; ++i) {
        int32_t side = sink.model->size[sink.orientation.axis[i]];
        size[i] = side > 0 ? side : 1;
    }
    m3Error unread;
    m3Result result = m3CreateGrid(size[0], size[1], size[2], vox->gridAllocator, &sink.grid);
    if (result == m3_success) {
        result = readCells(&sink, &unread);
    }
    if (result != m3_success) {
        m3DestroyGrid(sink.grid);
    }
    *grid = result == m3_success ? sink.grid : NULL;
    return result;
}
