// The public calls of characters.
#include "core/trig.h"
#include "systems/character/move.h"
#include "world/shape_def.h"

static m3Characters* charactersOf(const m3World* world) {
    return &world->state->systems.characters;
}

static m3Character* characterAt(const m3World* world, int32_t slot) {
    return charactersOf(world)->characters + slot;
}

static m3Result checkRoom(const m3World* world) {
    if (m3Slots_Room(&charactersOf(world)->slots) == 0) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its characterCapacity is %d",
                        world->def.characterCapacity);
    }
    return m3CheckShapeRoom(world, 1);
}

m3Result m3CreateCharacterOp(m3World* world, const m3CharacterDef* def, m3CharacterId* id) {
    m3BodyDef bodyDef = m3DefaultBodyDef();
    bodyDef.type = m3_kinematicBody;
    bodyDef.position = def->position;
    bodyDef.rotation = def->rotation;
    m3BodyId body;
    m3Result result = checkRoom(world);
    result = result == m3_success ? m3CreateBodyOp(world, &bodyDef, &body) : result;
    if (result != m3_success) {
        return result;
    }
    m3Dynamics* dynamics = m3DynamicsOf(world);
    m3ShapeDef shapeDef = m3DefaultShapeDef();
    shapeDef.categoryBits = def->categoryBits;
    shapeDef.maskBits = def->maskBits;
    m3Shape shape = m3ShapeFromDef(body.index1 - 1, m3_capsuleShape, &shapeDef);
    shape.geometry = m3UprightCapsule(def->radius, def->halfHeight);
    float volume =
        M3_PI * def->radius * def->radius * (2.0f * def->halfHeight + def->radius / 0.75f);
    shape.density = m3Min(def->mass / volume, M3_DENSITY_LIMIT); // in case it is made dynamic

    m3Slots* slots = &charactersOf(world)->slots;
    int32_t slot = m3Slots_Take(slots);
    *characterAt(world, slot) = (m3Character){
        .shape = m3ShapeIdOf(dynamics, m3AddShape(dynamics, &shape, NULL)),
        .standHalfHeight = def->halfHeight,
        .crouchHalfHeight = m3Min(def->crouchHalfHeight, def->halfHeight),
        .mass = def->mass,
        .pushForce = def->pushForce,
        .stepHeight = def->stepHeight,
        .snapDistance = def->snapDistance,
        .slopeCosine = (float)m3SinCosOf((double)def->maxSlope).cosine,
        .lastDt = 1.0f / 60.0f,
    };
    m3PlaceCharacter(dynamics, characterAt(world, slot), def->position);
    *id = (m3CharacterId){slot + 1, slots->generations[slot]};
    return m3_success;
}

m3Result m3DestroyCharacterOp(m3World* world, int32_t character) {
    return m3DestroyBodyOp(world,
                           m3CapsuleOf(m3DynamicsOf(world), characterAt(world, character))->body);
}

static m3Result checkCanWalk(const m3World* world, int32_t character) {
    if (!m3CanWalk(m3DynamicsOf(world), characterAt(world, character))) {
        return m3Refuse(world, m3_errorState,
                        "the character's body is disabled, not kinematic, or has a target");
    }
    return m3_success;
}

m3Result m3Character_MoveOp(m3World* world, int32_t character, m3Vec3 displacement) {
    m3Result result = checkCanWalk(world, character);
    if (result == m3_success) {
        m3MoveCharacter(m3DynamicsOf(world), &world->totals, characterAt(world, character),
                        displacement, characterAt(world, character)->lastDt);
    }
    return result;
}

m3Result m3Character_WalkOp(m3World* world, int32_t character, m3Vec3 velocity, float jumpSpeed,
                            float dt) {
    m3Result result = checkCanWalk(world, character);
    if (result == m3_success) {
        m3WalkCharacter(m3DynamicsOf(world), &world->totals, characterAt(world, character),
                        velocity, jumpSpeed, dt);
    }
    return result;
}

m3Result m3Character_SetPositionOp(m3World* world, int32_t character, m3Pos3 position) {
    m3Result result = checkCanWalk(world, character);
    if (result == m3_success) {
        m3PlaceCharacter(m3DynamicsOf(world), characterAt(world, character), position);
    }
    return result;
}

m3Result m3Character_SetCrouchedOp(m3World* world, int32_t character, bool isCrouched) {
    m3Result result = checkCanWalk(world, character);
    if (result == m3_success &&
        !m3CrouchCharacter(m3DynamicsOf(world), characterAt(world, character), isCrouched)) {
        return m3Refuse(world, m3_errorState, "the character has no room to stand up");
    }
    return result;
}

bool m3Character_IsValidQuery(const m3World* world, m3CharacterId character) {
    return m3Slots_Find(&charactersOf(world)->slots, character.index1, character.generation) !=
           M3_NONE;
}

m3Pos3 m3Character_GetPositionQuery(const m3World* world, int32_t character) {
    return m3BodyOfCharacter(m3DynamicsOf(world), characterAt(world, character))->position;
}

bool m3Character_IsGroundedQuery(const m3World* world, int32_t character) {
    return characterAt(world, character)->ground.index1 != 0;
}

bool m3Character_IsCrouchedQuery(const m3World* world, int32_t character) {
    return characterAt(world, character)->isCrouched;
}

bool m3Character_GetGroundQuery(const m3World* world, int32_t character,
                                m3CharacterGround* ground) {
    const m3Character* own = characterAt(world, character);
    if (own->ground.index1 == 0) {
        return false;
    }
    int32_t body = m3ShapeAt(world, own->ground.index1 - 1)->body;
    *ground = (m3CharacterGround){own->ground, m3BodyIdOf(m3DynamicsOf(world), body),
                                  own->groundPoint, own->groundNormal, own->groundVelocity};
    return true;
}

m3BodyId m3Character_GetBodyQuery(const m3World* world, int32_t character) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    return m3BodyIdOf(dynamics, m3CapsuleOf(dynamics, characterAt(world, character))->body);
}

m3ShapeId m3Character_GetShapeQuery(const m3World* world, int32_t character) {
    return characterAt(world, character)->shape;
}

int32_t m3World_GetCharactersQuery(const m3World* world, m3CharacterId* characters,
                                   int32_t capacity) {
    const m3Slots* slots = &charactersOf(world)->slots;
    for (int32_t slot = 0, count = 0; slot < slots->end && count < capacity; ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            characters[count++] = (m3CharacterId){slot + 1, slots->generations[slot]};
        }
    }
    return slots->liveCount;
}
