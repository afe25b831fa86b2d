// A plane against cells: the corners of the boxes that reach it.
#include "collision/cells/box_pair.h"
#include "collision/cells/cover.h"
#include "collision/cells/gather.h"

void m3GatherPlane(m3Plane plane, const m3CellView* view, m3Transform oneInZero, float margin,
                   m3PatchSet* set) {
    m3Vec3 normal = m3InvRotate(oneInZero.rotation, plane.normal);
    float offset = plane.offset - m3Dot(plane.normal, oneInZero.position);
    m3QuadFrame frame = m3QuadFrameOf(oneInZero);
    m3BoxCursor at;
    m3BoxCursor_Start(&at, view,
                      m3ClipToHalfSpace(m3Cells_Extent(view), (m3Plane){normal, offset + margin}));
    while (m3BoxCursor_Next(&at)) {
        m3Touch touch;
        touch.normal = plane.normal;
        touch.separation = FLT_MAX;
        touch.pointCount = 0;
        for (int32_t corner = 0; corner < 8; ++corner) {
            m3IntQuad isUpper = ((m3IntQuad){1, 2, 4, 0} & corner) != 0;
            m3Quad point = m3QuadSelect(isUpper, at.extent.upper, at.extent.lower);
            float separation = m3Dot(normal, m3VecOf(point)) - offset;
            if (!(separation <= margin)) {
                continue;
            }
            m3IntQuad lattice = m3SelectInts(isUpper, at.cells.upper, at.cells.lower);
            m3Vec3 position = m3VecOf(m3PlacePoint(&frame, point));
            touch.points[touch.pointCount++] =
                (m3PatchPoint){m3MulAdd(position, -0.5f * separation, plane.normal), separation,
                               m3PlaneKey(1, 0, lattice[0]) + m3PlaneKey(1, 1, lattice[1]) +
                                   m3PlaneKey(1, 2, lattice[2])};
            if (separation < touch.separation) {
                touch.separation = separation;
                touch.cells[0] = touch.cells[1] = lattice + isUpper;
            }
        }
        if (touch.pointCount > 0) {
            m3PatchSet_Add(set, &touch);
        }
    }
}
