#include "tools/bench/peers/jolt.h"

#include <memory>
#include <vector>

// It must come before Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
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
constexpr unsigned SCRATCH_BYTES = 1 << 20;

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
    JPH::RVec3 position = found.system.GetBodyInterfaceNoLock().GetPosition(found.bodies[box]);
    return {position.GetX(), position.GetY(), position.GetZ()};
}

void jolt_cabins_destroy(jolt_cabins *cabins)
{
    delete cabins;
    JPH::UnregisterTypes();
    delete JPH::Factory::sInstance;
    JPH::Factory::sInstance = nullptr;
}
