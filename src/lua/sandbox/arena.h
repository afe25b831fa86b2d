// The heap of a sandbox: one range of addresses that holds its blocks and all of their
// bookkeeping. Copying an image back therefore restores everything that lived in it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct m3Arena m3Arena;

// `limit` bounds the bytes in use, and is at most 16 GiB. Null if the range cannot be reserved.
m3Arena* m3Arena_Create(size_t limit);
void m3Arena_Destroy(m3Arena* arena);

// Null past the limit. Blocks are aligned to 16 bytes.
void* m3Arena_Allocate(m3Arena* arena, size_t size);
void m3Arena_Release(m3Arena* arena, void* block);

// As realloc. Shrinking never fails.
void* m3Arena_Resize(m3Arena* arena, void* block, size_t size);

size_t m3Arena_GetUsedBytes(const m3Arena* arena);

// Numbers the block around an address by the order of allocation, from 1; 0 if it is outside.
uint64_t m3Arena_GetSerial(const m3Arena* arena, const void* address);

// An image holds addresses, so it fits only the arena that it came from.
size_t m3Arena_GetImageSize(const m3Arena* arena);
void m3Arena_Save(const m3Arena* arena, void* image);
void m3Arena_Restore(m3Arena* arena, const void* image);
