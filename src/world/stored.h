// The parts of a snapshot that each have a file of their own.
//
// A write function also hashes: with writer->purpose == m3_hashing it may write a digest in place
// of the data, but equal states must write equal bytes, whatever their history. A read function
// fills a state fresh from m3CreateState, trusts nothing, and fails the reader with the cause:
// m3_errorCapacity for what does not fit, m3_errorFormat for the rest. After a failure the state is
// only destroyed.
#pragma once

#include "world/table.h"
#include "world/world.h"

// The context of an m3ItemFn that writes a row of one table.
typedef struct m3Rows {
    const m3State* state;
    m3Table table;
} m3Rows;

// Durable, and read in this order.
void m3WriteSettings(m3Writer* writer, const m3State* state);
void m3ReadSettings(m3Reader* reader, m3State* state);
void m3WriteBodies(m3Writer* writer, const m3State* state);
void m3ReadBodies(m3Reader* reader, m3State* state);
void m3WriteShapes(m3Writer* writer, const m3State* state);
void m3ReadShapes(m3Reader* reader, m3State* state);

// The part of those two for a shape that has a mesh. Shapes come in slot order.
void m3BeginWritingMeshes(const m3Writer* writer, const m3Meshes* meshes);
void m3WriteMesh(m3Writer* writer, const m3Dynamics* dynamics, int32_t slot);
void m3ReadMesh(m3Reader* reader, m3Dynamics* dynamics, int32_t slot);
void m3WriteVoxels(m3Writer* writer, const m3State* state);
void m3ReadVoxels(m3Reader* reader, m3State* state);
void m3WriteJoints(m3Writer* writer, const m3State* state);
void m3ReadJoints(m3Reader* reader, m3State* state);
void m3WriteStress(m3Writer* writer, const m3State* state);
void m3ReadStress(m3Reader* reader, m3State* state);
void m3WriteCharacters(m3Writer* writer, const m3State* state);
void m3ReadCharacters(m3Reader* reader, m3State* state);
void m3WriteVehicles(m3Writer* writer, const m3State* state);
void m3ReadVehicles(m3Reader* reader, m3State* state);
void m3WriteSoftBodies(m3Writer* writer, const m3State* state);
void m3ReadSoftBodies(m3Reader* reader, m3State* state);
void m3WriteWaters(m3Writer* writer, const m3State* state);
void m3ReadWaters(m3Reader* reader, m3State* state);
void m3WriteReactions(m3Writer* writer, const m3State* state);
void m3ReadReactions(m3Reader* reader, m3State* state);
void m3WriteFire(m3Writer* writer, const m3State* state);
void m3ReadFire(m3Reader* reader, m3State* state);
void m3WriteSmoke(m3Writer* writer, const m3State* state);
void m3ReadSmoke(m3Reader* reader, m3State* state);
void m3WriteDebris(m3Writer* writer, const m3State* state);
void m3ReadDebris(m3Reader* reader, m3State* state);

// An m3CellInfoFn over the m3State that was just read.
bool m3RestoredCells(int32_t shape, m3CellInfo* info, void* state);

// Derives what needs the restored shapes and the broad phase. It wakes nothing, ends no manifold's
// reuse, and may still fail the reader.
void m3FinishVoxels(m3Reader* reader, m3State* state);

// Links the joints to the restored bodies, and checks every lever ratio.
void m3FinishJoints(m3Reader* reader, m3State* state, bool hasCache);

// Cache: the fat bounds are read before the objects are put together, and the rest after.
void m3WriteFatBounds(m3Writer* writer, const m3State* state);
void m3ReadFatBounds(m3Reader* reader, m3State* state);
void m3WriteContacts(m3Writer* writer, const m3State* state);
void m3ReadContacts(m3Reader* reader, m3State* state);
void m3WriteJointCache(m3Writer* writer, const m3State* state);
void m3ReadJointCache(m3Reader* reader, m3State* state);
void m3WriteStressSchedule(m3Writer* writer, const m3State* state);
void m3ReadStressSchedule(m3Reader* reader, m3State* state);

// The stored fields of an m3Body, and of an m3Pin.
extern const m3Schema m3_bodyTable, m3_pinTable;

// Whether a pin that has been read is on a cell or a shape that exists, or waits for one.
bool m3IsPinSound(const m3Destruction* destruction, const m3Pin* pin);
