#include "core/image.h"

#include <string.h>

#include "core/marks.h"
#include "core/math.h"

typedef struct Copy {
    m3PageNode* root; // its pages past `size` are left over from when the region was larger
    size_t size;
} Copy;

struct m3Image {
    int32_t holders; // its taker, and the album while it is the base
    Copy copies[];   // by region
};

typedef struct Track {
    m3PageLayout layout;
    size_t liveSize; // noted before a restore overwrites the counts
} Track;

struct m3Album {
    m3PageStore* store;
    m3Memory memory; // the album's own
    Track* tracks;   // by region
    int32_t trackCount;
    m3Image* base;
    int64_t count;
    m3Bitset pages; // scratch: those of one region that are to be copied
};

m3Album* m3CreateAlbum(m3PageStore* store, const m3Memory* memory) {
    m3Album draft = {.store = store, .memory = {.allocator = memory->allocator}};
    int32_t mostPages = 0;
    for (const m3Region* region = memory->regions; region; region = region->next) {
        m3PageLayout layout = m3PageLayoutOf(region);
        int32_t pageCount = m3PageCount(&layout, region->capacity * region->itemSize);
        mostPages = m3MaxInt(mostPages, pageCount);
        draft.trackCount += 1;
    }
    m3Album* album = m3Reserve(&draft.memory, 1, sizeof *album);
    M3_RESERVE(&draft.memory, draft.tracks, draft.trackCount);
    m3Bitset_ReserveScratch(&draft.pages, &draft.memory, mostPages);
    if (draft.memory.failed) {
        m3ReleaseAll(&draft.memory);
        return NULL;
    }
    Track* track = draft.tracks;
    for (const m3Region* region = memory->regions; region; region = region->next) {
        *track++ = (Track){.layout = m3PageLayoutOf(region)};
    }
    *album = draft;
    return album;
}

static size_t imageSize(const m3Album* album) {
    return sizeof(m3Image) + (size_t)album->trackCount * sizeof(Copy);
}

static void release(m3Album* album, m3Image* image) {
    if (image && --image->holders == 0) {
        for (int32_t i = album->trackCount - 1; i >= 0; --i) {
            m3Pages_Release(album->store, &album->tracks[i].layout, image->copies[i].root);
        }
        album->store->usedBytes -= imageSize(album);
        m3Release(&album->memory.allocator, image, imageSize(album));
    }
}

void m3DestroyAlbum(m3Album* album) {
    if (album) {
        release(album, album->base);
        m3Memory memory = album->memory; // the album is in one of its own reservations
        m3ReleaseAll(&memory);
    }
}

int64_t m3Album_Count(const m3Album* album) {
    return album ? album->count : 0;
}

void m3Album_Drop(m3Album* album, m3Image* image) {
    album->count -= 1;
    release(album, image);
}

// The memory now equals the image.
static void rebase(m3Album* album, m3Image* image) {
    image->holders += 1;
    release(album, album->base);
    album->base = image;
    for (int32_t i = 0; i < album->trackCount; ++i) {
        m3Marks* marks = album->tracks[i].layout.region->marks;
        if (marks) {
            m3MarkSet_Restart(&marks->unsaved);
        }
    }
}

// ---- Choosing pages ----

// The pages of the bytes from one offset to another, in either order.
static void addSpan(m3Bitset* pages, const m3PageLayout* layout, size_t from, size_t to) {
    int32_t end = from == to ? 0 : m3PageCount(layout, from > to ? from : to);
    for (int32_t page = (int32_t)((from < to ? from : to) / layout->pageSize); page < end; ++page) {
        m3Bitset_Add(pages, page);
    }
}

static void addMarked(m3Bitset* pages, const m3PageLayout* layout) {
    const m3Bitset* marked = &layout->region->marks->unsaved.items;
    const size_t itemSize = layout->region->itemSize;
    const int32_t perPage = layout->itemCount;
    for (int32_t item = 0; m3Bitset_Next(marked, &item);) {
        if (perPage > 0) {
            m3Bitset_Add(pages, item / perPage);
            item = (item / perPage + 1) * perPage;
        } else {
            addSpan(pages, layout, (size_t)item * itemSize, (size_t)(item + 1) * itemSize);
            item += 1;
        }
    }
}

static uint64_t markedItems(const m3PageLayout* layout, int32_t page) {
    const m3Marks* marks = layout->region->marks;
    const int32_t count = layout->itemCount;
    if (!marks || count == 0 || count >= 64) {
        return M3_WHOLE_PAGE;
    }
    return m3Bitset_Window(&marks->unsaved.items, page * count) & ((UINT64_C(1) << count) - 1);
}

// The first page that two sizes of a region do not fill alike.
static int32_t firstUneven(const m3PageLayout* layout, size_t a, size_t b) {
    return a == b ? INT32_MAX : (int32_t)((a < b ? a : b) / layout->pageSize);
}

// How many of a region's first `size` bytes are in a page.
static size_t shareOf(const m3PageLayout* layout, int32_t page, size_t size) {
    size_t offset = (size_t)page * layout->pageSize;
    size_t left = size > offset ? size - offset : 0;
    return left < layout->pageSize ? left : layout->pageSize;
}

static void addChanged(m3Bitset* pages, const m3PageLayout* layout, const Copy* copy, size_t size) {
    for (int32_t page = 0, end = m3PageCount(layout, size); page < end; ++page) {
        const uint8_t* saved = m3Pages_Read(layout, copy->root, page);
        if (memcmp(saved, m3PageInRegion(layout, page), shareOf(layout, page, size)) != 0) {
            m3Bitset_Add(pages, page);
        }
    }
}

// ---- Taking and restoring ----

// Brings a copy that is shared with the base up to date.
static bool save(m3Album* album, const m3PageLayout* layout, Copy* copy) {
    const size_t size = m3Region_Size(layout->region);
    m3Bitset* pages = &album->pages;
    m3Bitset_Clear(pages);
    if (layout->region->marks) {
        addMarked(pages, layout);
    } else {
        addChanged(pages, layout, copy, size < copy->size ? size : copy->size);
    }
    if (size > copy->size) {
        addSpan(pages, layout, copy->size, size);
    }
    const int32_t uneven = firstUneven(layout, copy->size, size);
    copy->size = size;

    const int32_t end = m3PageCount(layout, size);
    for (int32_t page = 0; m3Bitset_Next(pages, &page) && page < end; ++page) {
        uint64_t changed = page < uneven ? markedItems(layout, page) : M3_WHOLE_PAGE;
        if (!m3Pages_Save(album->store, layout, &copy->root, page, shareOf(layout, page, size),
                          changed)) {
            return false;
        }
    }
    return true;
}

m3Image* m3Album_Take(m3Album* album) {
    m3Image* image = m3Allocate(&album->memory.allocator, imageSize(album));
    if (!image) {
        return NULL;
    }
    album->store->usedBytes += imageSize(album);
    image->holders = 1;
    for (int32_t i = 0; i < album->trackCount; ++i) {
        image->copies[i] = album->base ? album->base->copies[i] : (Copy){0};
        m3Pages_Share(image->copies[i].root);
    }
    bool isWhole = true;
    for (int32_t i = 0; i < album->trackCount && isWhole; ++i) {
        isWhole = save(album, &album->tracks[i].layout, &image->copies[i]);
    }
    m3Copier_Finish(&album->store->copier);
    if (!isWhole) {
        release(album, image);
        return NULL;
    }
    album->count += 1;
    rebase(album, image);
    return image;
}

static void markUnhashed(const m3PageLayout* layout, int32_t page, size_t size, uint64_t items) {
    const m3Region* region = layout->region;
    if (size == 0 || !region->marks || !region->marks->hashes) {
        return;
    }
    size_t offset = (size_t)page * layout->pageSize;
    int32_t end = (int32_t)((offset + size - 1) / region->itemSize + 1);
    int32_t first = (int32_t)(offset / region->itemSize);
    if (items == M3_WHOLE_PAGE) {
        m3MarkSet_AddRange(&region->marks->unhashed, first, end);
        return;
    }
    for (; items; items &= items - 1) {
        m3MarkSet_Add(&region->marks->unhashed, first + __builtin_ctzll(items));
    }
}

static void restorePage(const m3Album* album, const Track* track, const Copy* copy, int32_t page,
                        uint64_t items) {
    const m3PageLayout* layout = &track->layout;
    uint8_t* live = m3PageInRegion(layout, page);
    size_t oldSize = shareOf(layout, page, track->liveSize);
    size_t size = shareOf(layout, page, copy->size);
    m3HoldItems(layout->region, live, oldSize, -1, &album->memory.allocator);
    if (size > 0) {
        m3Pages_Load(album->store, layout, copy->root, page, size, items);
    }
    if (layout->region->hold) {
        m3Copier_Finish(&album->store->copier);
    }
    m3HoldItems(layout->region, live, size, 1, &album->memory.allocator);
    markUnhashed(layout, page, size > oldSize ? size : oldSize, items);
}

static void restore(m3Album* album, const Track* track, const Copy* base, const Copy* copy) {
    const m3PageLayout* layout = &track->layout;
    m3Bitset* pages = &album->pages;
    m3Bitset_Clear(pages);
    if (layout->region->marks) {
        addMarked(pages, layout);
        m3Pages_Compare(layout, base->root, copy->root, pages);
        addSpan(pages, layout, base->size, copy->size);
    } else {
        addSpan(pages, layout, 0, copy->size);
    }
    addSpan(pages, layout, track->liveSize, copy->size);

    const int32_t end = m3PageCount(layout, copy->size);
    const int32_t uneven = m3MinInt(firstUneven(layout, base->size, copy->size),
                                    firstUneven(layout, track->liveSize, copy->size));
    for (int32_t page = 0; m3Bitset_Next(pages, &page); ++page) {
        uint64_t items = page < m3MinInt(end, uneven) ? markedItems(layout, page) : M3_WHOLE_PAGE;
        if (items != M3_WHOLE_PAGE) {
            items |= m3Pages_CompareItems(layout, base->root, copy->root, page);
        }
        restorePage(album, track, copy, page, items);
    }
}

void m3Album_Restore(m3Album* album, m3Image* image) {
    for (int32_t i = 0; i < album->trackCount; ++i) {
        album->tracks[i].liveSize = m3Region_Size(album->tracks[i].layout.region);
    }
    for (int32_t i = 0; i < album->trackCount; ++i) {
        restore(album, &album->tracks[i], &album->base->copies[i], &image->copies[i]);
    }
    m3Copier_Finish(&album->store->copier);
    rebase(album, image);
}
