// One sweep over a soft body's elements.
//
// An element with the error C, the gradient n and the compliance a takes the shove
//
//     s = C / (sum of w |n|^2 + a / h^2)
//
// and moves each of its particles by -w n s. A sweep passes a pull along by only one link, so the
// links of a chain are solved all together instead.
#include "systems/soft/solver.h"

// A link resists as if it were already as stretched as it will be this many seconds from now.
#define VISCOSITY 0.01

// How much a link grew in this substep, without a second square root.
static double growthOf(const m3Point* a, const m3Point* b, double length) {
    m3Double3 before = m3SubD(b->start, a->start);
    return 0.5 * (length - m3DotD(before, before) / length);
}

// a / h^2. No link is stiffer than its particles could bear at their greatest loading.
static double softnessOf(const m3Element* link, const m3Point* a, const m3Point* b, double rate) {
    double lighter = m3MinDouble(a->mass, b->mass);
    return m3MaxDouble(link->compliance * rate * rate, 1.0 / (M3_MAX_LOADING * lighter));
}

static void pull(m3Point* a, m3Point* b, m3Double3 direction, double length, double shove) {
    a->x = m3MulAddD(a->x, a->w * shove, direction);
    b->x = m3MulAddD(b->x, -b->w * shove, direction);
    double load = m3MaxDouble(shove, 0.0) / length;
    a->load += load;
    b->load += load;
}

// Viscosity acts only on the share of the give that is the link's own, so it never softens a link
// that is stiffer than one sweep can show.
static void solveLink(m3Point* points, const m3Element* link, double rate) {
    m3Point *a = points + link->particles[0], *b = points + link->particles[1];
    m3Double3 span = m3SubD(b->x, a->x);
    double length = m3LengthD(span), weight = a->w + b->w;
    if (!(length > 1e-9)) {
        return;
    }
    double softness = softnessOf(link, a, b, rate), total = weight + softness;
    double viscous = VISCOSITY * rate * softness;
    double shove = ((length - link->rest) * total + viscous * growthOf(a, b, length)) /
                   (total * total + viscous * weight);
    pull(a, b, m3ScaleD(1.0 / length, span), length, shove);
}

// Thomas's algorithm. Row i is (w[i] + w[i + 1] + a / h^2) s[i], less w n . n s for each neighbour.
// Viscosity acts on the stretch that the last solve left, so what shapes added since is undone
// whole.
static void factorChain(const m3Mover* mover, m3ChainRow* rows, double rate) {
    double viscous = VISCOSITY * rate, pivot = 1.0;
    for (int32_t i = 0; i < mover->soft->counts[m3_linkElement]; ++i) {
        const m3Element* link = mover->elements[m3_linkElement] + i;
        const m3Point *a = mover->points + i, *b = a + 1;
        m3ChainRow* row = rows + i;
        m3Double3 span = m3SubD(b->x, a->x);
        row->length = m3MaxDouble(m3LengthD(span), 1e-9);
        row->direction = m3ScaleD(1.0 / row->length, span);
        row->upper = 0.0;
        double error = row->length - link->rest - viscous / (1.0 + viscous) * a->stretch;
        double diagonal = a->w + b->w + softnessOf(link, a, b, rate) / (1.0 + viscous);
        if (i > 0) {
            double coupling = -a->w * m3DotD(row[-1].direction, row->direction);
            row[-1].upper = coupling / pivot;
            diagonal -= coupling * row[-1].upper;
            error -= coupling * row[-1].shove;
        }
        pivot = diagonal;
        row->shove = error / pivot;
    }
}

// Only pulls are solved together, or a straight rope would stand like a rod.
static void solveChain(const m3Mover* mover, m3ChainRow* rows, double rate) {
    int32_t count = mover->soft->counts[m3_linkElement];
    factorChain(mover, rows, rate);
    double next = 0.0;
    for (int32_t i = count - 1; i >= 0; --i) {
        next = rows[i].shove -= rows[i].upper * next;
        pull(mover->points + i, mover->points + i + 1, rows[i].direction, rows[i].length,
             m3MaxDouble(next, 0.0));
    }
    for (int32_t i = 0; i < count; ++i) {
        m3Point* point = mover->points + i;
        double soft = softnessOf(mover->elements[m3_linkElement] + i, point, point + 1, rate);
        double viscous = VISCOSITY * rate;
        point->stretch =
            (soft * m3MaxDouble(rows[i].shove, 0.0) + viscous * point->stretch) / (1.0 + viscous);
        if (rows[i].shove < 0.0) {
            solveLink(mover->points, mover->elements[m3_linkElement] + i, rate);
        }
    }
}

static void solveBend(m3Point* points, const m3Element* bend, double rate) {
    m3Point *a = points + bend->particles[0], *b = points + bend->particles[1];
    m3Point *c = points + bend->particles[2], *d = points + bend->particles[3];
    m3Double3 span = m3ScaleD(0.5, m3SubD(m3AddD(a->x, b->x), m3AddD(c->x, d->x)));
    double weight = 0.25 * (a->w + b->w) + (c == d ? c->w : 0.25 * (c->w + d->w));
    double error = 1.0; // over the span's length
    if (bend->rest > 0.0f) {
        error -= bend->rest / m3MaxDouble(m3LengthD(span), 1e-9);
    }
    m3Double3 half = m3ScaleD(0.5 * error / (weight + bend->compliance * rate * rate), span);
    a->x = m3MulAddD(a->x, -a->w, half);
    b->x = m3MulAddD(b->x, -b->w, half);
    c->x = m3MulAddD(c->x, c->w, half);
    d->x = m3MulAddD(d->x, d->w, half);
}

// In six times the volume, whose gradients are plain cross products. It stiffens as it is squeezed,
// p = K (V0 - V) / V, so that no load crushes it flat.
static void solveVolume(m3Point* points, const m3Element* volume, double rate) {
    m3Point* corners[4];
    m3Double3 edges[3], gradients[4] = {{0}};
    for (int32_t i = 0; i < 4; ++i) {
        corners[i] = points + volume->particles[i];
    }
    for (int32_t i = 0; i < 3; ++i) {
        edges[i] = m3SubD(corners[i + 1]->x, corners[0]->x);
    }
    for (int32_t i = 3; i > 0; --i) {
        gradients[i] = m3CrossD(edges[i % 3], edges[(i + 1) % 3]);
        gradients[0] = m3SubD(gradients[0], gradients[i]);
    }
    double size = m3DotD(gradients[1], edges[0]), rest = 6.0 * volume->rest;
    double squeeze = m3MinDouble(m3MaxDouble(size / rest, 0.1), 1.0);
    double weight = 36.0 * squeeze * volume->compliance * rate * rate;
    for (int32_t i = 0; i < 4; ++i) {
        weight += corners[i]->w * m3DotD(gradients[i], gradients[i]);
    }
    double shove = (size - rest) / weight;
    for (int32_t i = 0; i < 4; ++i) {
        corners[i]->x = m3MulAddD(corners[i]->x, -corners[i]->w * shove, gradients[i]);
    }
}

// Boyle's law, p V = constant, with p taken at the volume that the substep ends with.
static void solvePressure(const m3Mover* mover, double h) {
    const m3SoftBody* soft = mover->soft;
    m3Point *points = mover->points, *end = points + soft->particleCount;
    for (m3Point* point = points; point < end; ++point) {
        point->gradient = (m3Double3){0};
    }
    double volume = 0.0, weight = 0.0;
    for (int32_t i = 0; i < soft->counts[m3_triangleElement]; ++i) {
        const uint16_t* corners = mover->elements[m3_triangleElement][i].particles;
        m3Double3 first = points[corners[0]].x;
        m3Double3 sixth = m3ScaleD(1.0 / 6.0, m3CrossD(m3SubD(points[corners[1]].x, first),
                                                       m3SubD(points[corners[2]].x, first)));
        volume += m3DotD(sixth, first);
        for (int32_t k = 0; k < 3; ++k) {
            points[corners[k]].gradient = m3AddD(points[corners[k]].gradient, sixth);
        }
    }
    for (const m3Point* point = points; point < end; ++point) {
        weight += point->w * m3DotD(point->gradient, point->gradient);
    }
    volume = m3MaxDouble(volume, 0.01 * soft->restVolume);
    double work = h * h * soft->pressure * soft->restVolume; // shove * (volume + weight * shove)
    double shove = 2.0 * work / (volume + sqrt(volume * volume + 4.0 * weight * work));
    for (m3Point* point = points; point < end; ++point) {
        point->x = m3MulAddD(point->x, point->w * shove, point->gradient);
    }
}

void m3SolveElements(const m3SoftStep* step, const m3Mover* mover) {
    const m3SoftBody* soft = mover->soft;
    double rate = 1.0 / step->h;
    if (soft->pressure > 0.0f) {
        solvePressure(mover, step->h);
    }
    for (int32_t i = 0; i < soft->counts[m3_bendElement]; ++i) {
        solveBend(mover->points, mover->elements[m3_bendElement] + i, rate);
    }
    for (int32_t i = 0; i < soft->counts[m3_volumeElement]; ++i) {
        solveVolume(mover->points, mover->elements[m3_volumeElement] + i, rate);
    }
    if (soft->isChain) {
        solveChain(mover, step->scratch->chain, rate);
        return;
    }
    for (int32_t i = 0; i < soft->counts[m3_linkElement]; ++i) {
        solveLink(mover->points, mover->elements[m3_linkElement] + i, rate);
    }
}
