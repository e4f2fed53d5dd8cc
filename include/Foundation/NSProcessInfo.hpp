#pragma once

#include "NSObject.hpp"

namespace NS {

class ProcessInfo : public Referencing<ProcessInfo> {
public:
    static ProcessInfo* processInfo();

    String* processName() const;
    int processIdentifier() const;
    UInteger processorCount() const;
    UInteger activeProcessorCount() const { return processorCount(); }
    unsigned long long physicalMemory() const;
    /// On the clock of `MTL::CommandBuffer::GPUStartTime`.
    TimeInterval systemUptime() const;
};

}  // namespace NS
