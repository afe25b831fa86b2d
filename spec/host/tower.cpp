// Cuts a tower through, and prints where its top comes to rest.
#include <mortar/mortar.h>

#include <cstdio>

int main() {
    const m3WorldDef worldDef = m3DefaultWorldDef();
    const m3ShapeDef shapeDef = m3DefaultShapeDef();
    const m3VolumeDef volumeDef = m3DefaultVolumeDef();
    const int32_t foot[] = {0, 0, 0}, peak[] = {9, 29, 9};
    const int32_t cutFrom[] = {0, 10, 0}, cutTo[] = {9, 14, 9};
    m3BodyDef bodyDef = m3DefaultBodyDef();
    m3World* world = nullptr;
    m3Grid* grid = nullptr;
    m3BodyId ground, top;
    m3ShapeId tower;
    int64_t cleared;
    if (m3CreateWorld(&worldDef, &world) || m3CreateGrid(10, 30, 10, nullptr, &grid) ||
        m3Grid_FillBox(grid, foot, peak, 1) || m3CreateBody(world, &bodyDef, &ground) ||
        m3CreateVolumeShape(world, ground, &shapeDef, &volumeDef, grid, &tower) ||
        m3VoxelShape_ClearBox(world, tower, cutFrom, cutTo, &cleared)) {
        return 1;
    }

    bodyDef.type = m3_dynamicBody;
    bool failed = m3CreateBody(world, &bodyDef, &top) ||
                  m3Body_AdoptFragment(world, top, m3World_GetFragmentEvents(world).events[0].id);
    for (int step = 0; step < 120 && !failed; ++step) {
        failed = m3World_Step(world, 1.0f / 60.0f, 4);
    }
    std::printf("y = %.2f\n", m3Body_GetWorldCenter(world, top).y);
    m3DestroyGrid(grid);
    m3DestroyWorld(world);
    return failed;
}
