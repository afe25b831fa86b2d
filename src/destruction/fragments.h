// What has come loose, and what has been carved, since the last step began.
//
// A chunk's fragment is only an event. A volume's keeps its bricks and is state. The two kinds have
// room of their own, and every fragment takes an id even when it is dropped, so that a restore,
// which forgets the chunks' events, changes nothing that follows.
#pragma once

#include "destruction/voxel_shape.h"

// The cells behind an m3FragmentPart. Without a palette, it holds none.
typedef struct m3Piece {
    m3Matter matter;
    m3Cell origin; // of its cells, among those of the shape that it left; a brick's first cell
    bool isOfChunk;
} m3Piece;

typedef struct m3FragmentTally {
    int32_t count, partCount, recipeCount;
    int32_t chunkCount; // of the fragments, each with one part
    int32_t dropped;
    uint64_t nextId;
} m3FragmentTally;

typedef struct m3Fragments {
    m3FragmentTally tally;
    uint64_t firstId; // since the last step began; ids start at 1
    m3FragmentEvent* events;
    m3FragmentPart* parts;
    m3Piece* pieces;
    uint16_t *recipe, *payloads;
    uint8_t* fills;

    m3CarveEvent* carves;
    int32_t carveCount, carvesDropped;
} m3Fragments;

void m3Fragments_Reserve(m3Destruction* destruction, m3Memory* memory);

// Whether the fragments of volumes have room for one more, of this many parts.
bool m3HasRoomForFragment(const m3Destruction* destruction, int32_t partCount);

// Takes the next id, and gives the event to add parts to, or null if the fragment is dropped.
m3FragmentEvent* m3OpenFragment(m3Destruction* destruction, bool isChunk, int32_t partCount);

// `bounds` are in the shape's cells. It takes over a piece that has a palette.
void m3AddFragmentPart(m3Destruction* destruction, m3FragmentEvent* event, int32_t shape,
                       m3CellBox bounds, const m3Piece* piece);

// Repeats in an event the shape and the bounds of its first part.
void m3NameFirstPart(m3FragmentEvent* event, const m3FragmentPart* part);

// Forgets the fragments that came after this tally.
void m3RewindFragments(m3Destruction* destruction, m3FragmentTally tally);

// Keeps only what is state: the fragments of volumes.
void m3ForgetFragmentEvents(m3Fragments* fragments);

// Null if it was dropped, is a chunk's from before a restore, or is not of this step.
m3FragmentEvent* m3FindFragment(const m3Fragments* fragments, uint64_t id);

// Writes the first `capacity` cells of a part of a fragment that has its cells.
void m3ListFragmentCells(const m3Destruction* destruction, const m3FragmentEvent* event,
                         int32_t part, m3PlacedVoxel* voxels, int32_t capacity);

// The shape that a part, counted over all fragments, would become on a body.
m3Shape m3AdoptedShape(const m3Destruction* destruction, int32_t part, int32_t body);

// There is a free shape slot for each part.
void m3AdoptFragment(m3Destruction* destruction, m3FragmentEvent* event, int32_t body);
