// Images: all the regions of some memory as they were at one moment.
//
// The memory always equals its album's *base*, the image that was last taken or restored, but for
// what has been marked since. So a new image copies only that, and a restore writes only that and
// the pages in which the two images differ.
#pragma once

#include "core/pages.h"

typedef struct m3Image m3Image;

// The images of one memory. Their bytes point into it, and mean nothing anywhere else.
typedef struct m3Album m3Album;

// Null if the allocator refuses. The store and the memory outlast the album.
m3Album* m3CreateAlbum(m3PageStore* store, const m3Memory* memory);

// Once its images have been dropped. Null is ignored.
void m3DestroyAlbum(m3Album* album);

// The images that have been taken and not dropped.
int64_t m3Album_Count(const m3Album* album);

// Null, with nothing changed, if the allocator refuses.
m3Image* m3Album_Take(m3Album* album);
void m3Album_Drop(m3Album* album, m3Image* image);

// It never allocates.
void m3Album_Restore(m3Album* album, m3Image* image);
