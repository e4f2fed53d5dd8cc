#pragma once

#include "MTLAllocation.hpp"

namespace MTL {

/// Managed acts as Shared.
enum StorageMode : NS::UInteger {
    StorageModeShared = 0,
    StorageModeManaged = 1,
    StorageModePrivate = 2,
    StorageModeMemoryless = 3,
};

enum CPUCacheMode : NS::UInteger { CPUCacheModeDefaultCache = 0, CPUCacheModeWriteCombined = 1 };

/// A queue runs its work in order, so every resource is as safe as a tracked one.
enum HazardTrackingMode : NS::UInteger {
    HazardTrackingModeDefault = 0,
    HazardTrackingModeUntracked = 1,
    HazardTrackingModeTracked = 2,
};

/// Ingot never takes memory back, so a volatile resource keeps its contents.
enum PurgeableState : NS::UInteger {
    PurgeableStateKeepCurrent = 1,
    PurgeableStateNonVolatile = 2,
    PurgeableStateVolatile = 3,
    PurgeableStateEmpty = 4,
};

using ResourceOptions = NS::UInteger;
enum : ResourceOptions {
    ResourceCPUCacheModeDefaultCache = CPUCacheModeDefaultCache,
    ResourceCPUCacheModeWriteCombined = CPUCacheModeWriteCombined,
    ResourceOptionCPUCacheModeDefault = CPUCacheModeDefaultCache,
    ResourceOptionCPUCacheModeWriteCombined = CPUCacheModeWriteCombined,
    ResourceStorageModeShared = StorageModeShared << 4,
    ResourceStorageModeManaged = StorageModeManaged << 4,
    ResourceStorageModePrivate = StorageModePrivate << 4,
    ResourceStorageModeMemoryless = StorageModeMemoryless << 4,
    ResourceHazardTrackingModeDefault = HazardTrackingModeDefault << 8,
    ResourceHazardTrackingModeUntracked = HazardTrackingModeUntracked << 8,
    ResourceHazardTrackingModeTracked = HazardTrackingModeTracked << 8,
};

class Resource : public NS::Referencing<Resource, Allocation> {
public:
    Device* device() const;
    NS::String* label() const;
    void setLabel(const NS::String* label);

    ResourceOptions resourceOptions() const;
    StorageMode storageMode() const;
    CPUCacheMode cpuCacheMode() const;
    HazardTrackingMode hazardTrackingMode() const;
    /// Returns the state before the call.
    PurgeableState setPurgeableState(PurgeableState state);

    Heap* heap() const;
    NS::UInteger heapOffset() const;
    /// Lets its heap hand out the same bytes again.
    void makeAliasable();
    bool isAliasable();
};

}  // namespace MTL
