#include "tools/bench/peers/jolt.h"

#include <memory>
#include <vector>

// It must come before Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

namespace {

enum : JPH::ObjectLayer {
    WALLS,
    LOOSE,
    LAYERS
};

// No more room than the rows need, so that the memory is a fair figure.
constexpr unsigned MOST_PAIRS = 64;
constexpr unsigned MOST_CONTACTS = 32;
constexpr unsigned SCRATCH_BYTES = 1 << 22;

constexpr unsigned MOST_IN_SHIP = 256;
constexpr unsigned MOST_PAIRS_IN_SHIP = 1024;

/// Metres per second squared, with which Epicycle's legs start, stop and push.
constexpr float GRIP = 20;

struct walker {
    JPH::CharacterVirtualSettings settings;
    JPH::Ref<JPH::CharacterVirtual> character;
    JPH::CharacterVirtual::ExtendedUpdateSettings steps;
    float speed = 0;
    JPH::Vec3 stride = JPH::Vec3::sZero();
};

struct cabin {
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> bodies;
};

JPH::Vec3 vector_of(ep_vec3 v)
{
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

JPH::BodyCreationSettings settings_of(const jolt_box &box)
{
    bool is_loose = box.mass > 0;
    JPH::BodyCreationSettings settings(
        new JPH::BoxShape(vector_of(box.size) / 2), vector_of(box.position), JPH::Quat::sIdentity(),
        is_loose ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static, is_loose ? LOOSE : WALLS);
    settings.mFriction = static_cast<float>(box.friction);
    settings.mRestitution = static_cast<float>(box.restitution);
    settings.mAllowSleeping = false;
    settings.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = static_cast<float>(box.mass);
    return settings;
}

ep_vec3 point_of(JPH::RVec3 position)
{
    return {position.GetX(), position.GetY(), position.GetZ()};
}

/// The settings of a body take ownership of it.
const JPH::ShapeSettings *shape_of(const ep_box_def &collider)
{
    if (collider.triangle_count > 0) {
        JPH::TriangleList triangles;
        for (size_t i = 0; i < collider.triangle_count; i++) {
            const int *corners = collider.triangles[i].corners;
            triangles.emplace_back(vector_of(collider.vertices[corners[0]]), vector_of(collider.vertices[corners[1]]),
                                   vector_of(collider.vertices[corners[2]]));
        }
        return new JPH::MeshShapeSettings(triangles);
    }
    if (collider.point_count > 0) {
        JPH::Array<JPH::Vec3> points;
        for (size_t i = 0; i < collider.point_count; i++) {
            points.push_back(vector_of(collider.points[i]));
        }
        return new JPH::ConvexHullShapeSettings(points);
    }
    return new JPH::BoxShapeSettings(vector_of(collider.size) / 2, 0);
}

void add_wall(JPH::PhysicsSystem &system, const ep_class_def &hull, const ep_box_def &collider, ep_vec3 origin)
{
    JPH::BodyCreationSettings settings(shape_of(collider), vector_of(origin) + vector_of(collider.position),
                                       JPH::Quat::sIdentity(), JPH::EMotionType::Static, WALLS);
    settings.mFriction = static_cast<float>(*hull.friction);
    settings.mRestitution = static_cast<float>(hull.restitution);
    system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, JPH::EActivation::DontActivate);
}

} // namespace

struct jolt_cabins {
    JPH::TempAllocatorImpl scratch{SCRATCH_BYTES};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::BroadPhaseLayerInterfaceTable layers{LAYERS, LAYERS};
    JPH::ObjectLayerPairFilterTable pairs{LAYERS};
    std::unique_ptr<JPH::ObjectVsBroadPhaseLayerFilterTable> filter;
    std::vector<std::unique_ptr<cabin>> all;
};

jolt_cabins *jolt_cabins_create(void)
{
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    auto *cabins = new jolt_cabins;
    cabins->layers.MapObjectToBroadPhaseLayer(WALLS, JPH::BroadPhaseLayer(WALLS));
    cabins->layers.MapObjectToBroadPhaseLayer(LOOSE, JPH::BroadPhaseLayer(LOOSE));
    cabins->pairs.EnableCollision(LOOSE, WALLS);
    cabins->pairs.EnableCollision(LOOSE, LOOSE);
    cabins->filter =
        std::make_unique<JPH::ObjectVsBroadPhaseLayerFilterTable>(cabins->layers, LAYERS, cabins->pairs, LAYERS);
    return cabins;
}

void jolt_cabins_add(jolt_cabins *cabins, const jolt_box *boxes, size_t count)
{
    cabin &made = *cabins->all.emplace_back(std::make_unique<cabin>());
    made.system.Init(static_cast<unsigned>(count), 1, MOST_PAIRS, MOST_CONTACTS, cabins->layers, *cabins->filter,
                     cabins->pairs);
    for (size_t i = 0; i < count; i++) {
        made.bodies.push_back(
            made.system.GetBodyInterfaceNoLock().CreateAndAddBody(settings_of(boxes[i]), JPH::EActivation::Activate));
    }
    made.system.OptimizeBroadPhase();
}

void jolt_cabins_step(jolt_cabins *cabins, double seconds)
{
    for (auto &each : cabins->all) {
        each->system.Update(static_cast<float>(seconds), 1, &cabins->scratch, &cabins->jobs);
    }
}

ep_vec3 jolt_cabins_position(const jolt_cabins *cabins, size_t cabin, size_t box)
{
    const auto &found = *cabins->all[cabin];
    return point_of(found.system.GetBodyInterfaceNoLock().GetPosition(found.bodies[box]));
}

void jolt_cabins_destroy(jolt_cabins *cabins)
{
    delete cabins;
    JPH::UnregisterTypes();
    delete JPH::Factory::sInstance;
    JPH::Factory::sInstance = nullptr;
}

struct jolt_ship {
    jolt_cabins *shared = nullptr;
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> crates;
    std::vector<walker> walkers;
};

jolt_ship *jolt_ship_create(const ep_class_def *hull)
{
    jolt_cabins *shared = jolt_cabins_create();
    auto *ship = new jolt_ship;
    ship->shared = shared;
    ship->system.Init(MOST_IN_SHIP, 1, MOST_PAIRS_IN_SHIP, MOST_PAIRS_IN_SHIP, shared->layers, *shared->filter,
                      shared->pairs);
    const ep_interior_def &interior = *hull->interior;
    for (size_t i = 0; i < interior.collider_count; i++) {
        add_wall(ship->system, *hull, interior.colliders[i], {});
    }
    for (size_t i = 0; i < interior.door_count; i++) {
        add_wall(ship->system, *hull, interior.doors[i].closed, {});
    }
    for (const ep_part_def *part = interior.parts; part < interior.parts + interior.part_count; part++) {
        for (size_t i = 0; i < part->collider_count; i++) {
            add_wall(ship->system, *hull, part->colliders[i], part->stops[0].position);
        }
    }
    ship->system.OptimizeBroadPhase();
    return ship;
}

void jolt_ship_add_crate(jolt_ship *ship, const ep_class_def *crate, ep_vec3 position)
{
    jolt_box box = {position, crate->size, crate->mass, *crate->friction, crate->restitution};
    ship->crates.push_back(
        ship->system.GetBodyInterfaceNoLock().CreateAndAddBody(settings_of(box), JPH::EActivation::Activate));
}

void jolt_ship_add_walker(jolt_ship *ship, const ep_class_def *character, ep_vec3 centre)
{
    JPH::Vec3 half = vector_of(character->size) / 2;
    float radius = half.GetX();
    walker &made = ship->walkers.emplace_back();
    JPH::CharacterVirtualSettings &settings = made.settings;
    settings.mShape = new JPH::CapsuleShape(half.GetY() - radius, radius);
    settings.mSupportingVolume = JPH::Plane(JPH::Vec3::sAxisY(), half.GetY() - radius);
    settings.mMass = static_cast<float>(character->mass);
    settings.mMaxStrength = settings.mMass * GRIP;
    // Crates and other walkers meet this body. That is faster than CharacterVsCharacterCollisionSimple.
    settings.mInnerBodyShape = settings.mShape;
    settings.mInnerBodyLayer = LOOSE;
    made.character = new JPH::CharacterVirtual(&settings, vector_of(centre), JPH::Quat::sIdentity(), &ship->system);
    made.speed = static_cast<float>(character->gait.walk_speed);
    made.steps.mWalkStairsStepUp = JPH::Vec3(0, static_cast<float>(character->gait.step_height), 0);
    made.steps.mStickToFloorStepDown = -made.steps.mWalkStairsStepUp;
}

void jolt_ship_steer(jolt_ship *ship, size_t walker, double yaw_deg)
{
    auto &found = ship->walkers[walker];
    JPH::Quat turn = JPH::Quat::sRotation(JPH::Vec3::sAxisY(), JPH::DegreesToRadians(static_cast<float>(yaw_deg)));
    found.stride = turn * JPH::Vec3(0, 0, -found.speed);
}

void jolt_ship_step(jolt_ship *ship, double seconds)
{
    auto step = static_cast<float>(seconds);
    JPH::Vec3 gravity = ship->system.GetGravity();
    for (walker &each : ship->walkers) {
        JPH::CharacterVirtual &character = *each.character;
        bool is_grounded = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
        JPH::Vec3 falling(0, is_grounded ? 0 : character.GetLinearVelocity().GetY(), 0);
        character.SetLinearVelocity(each.stride + falling + gravity * step);
        character.ExtendedUpdate(step, gravity, each.steps, {}, {}, {}, {}, ship->shared->scratch);
    }
    ship->system.Update(step, 1, &ship->shared->scratch, &ship->shared->jobs);
}

ep_vec3 jolt_ship_crate(const jolt_ship *ship, size_t crate)
{
    return point_of(ship->system.GetBodyInterfaceNoLock().GetPosition(ship->crates[crate]));
}

ep_vec3 jolt_ship_walker(const jolt_ship *ship, size_t walker)
{
    return point_of(ship->walkers[walker].character->GetPosition());
}

void jolt_ship_destroy(jolt_ship *ship)
{
    jolt_cabins *shared = ship->shared;
    delete ship;
    jolt_cabins_destroy(shared);
}
