// Compressed replay files, in gzip's format. Link mortar_formats and zlib for these; libmortar
// reads and writes only plain bytes.
#pragma once

#include <mortar/mortar.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Compresses bytes on their way to a callback. Once that has failed, so does every call.
typedef struct m3Packer m3Packer;

/// Null if memory runs out.
M3_API m3Packer* m3CreatePacker(m3WriteFn* write, void* context);

/// A packer that goes on from the same point to another callback, for ending a copy of a file while
/// the first one grows. Null if memory runs out.
M3_API m3Packer* m3Packer_Fork(m3Packer* packer, m3WriteFn* write, void* context);

/// An m3WriteFn whose context is a packer.
M3_API bool m3Packer_Write(const void* data, size_t size, void* packer);

/// An m3FlushFn. What the callback has been given then unpacks to all that was written.
M3_API bool m3Packer_Flush(void* packer);

/// Ends the file, and frees the packer. False if any write failed. Null is false.
M3_API bool m3FinishPacker(m3Packer* packer);

/// Whether data starts as a packed file does.
M3_API bool m3IsPacked(const void* data, size_t size);

/// Gives `write` what a packed file holds, which may be 1,032 times its size. One that was finished
/// and then damaged is m3_errorFormat, and a failed write m3_errorCapacity. One that was never
/// finished is unpacked as far as it goes, and m3OpenReplay finds how much of that is sound.
M3_API m3Result m3Unpack(const void* data, size_t size, m3WriteFn* write, void* context,
                         m3Error* error);

#ifdef __cplusplus
}
#endif
