// Markers in a CUDA stream, and their times on the host's clock.
#pragma once

#include "devices/cuda/context.h"
#include "runtime/stream.h"

#include <array>
#include <memory>
#include <mutex>
#include <vector>

namespace ingot::devices::cuda {

class GpuClock {
public:
    explicit GpuClock(Context& context) : context_(context) {}

    std::unique_ptr<runtime::Marker> mark(StreamHandle stream, bool timed);

private:
    class EventMarker;

    runtime::Interval measure(EventHandle start, EventHandle end);
    double secondsBetween(EventHandle start, EventHandle end);

    Context& context_;
    std::mutex poolMutex_;
    std::array<std::vector<OwnedEvent>, 2> idle_;  // Untimed, and timed.

    // CUDA gives only the time between two events, so one event is kept whose time on the host is known.
    std::mutex anchorMutex_;
    OwnedStream anchorStream_;
    OwnedEvent anchor_;
    double anchorTime_ = 0;
};

}  // namespace ingot::devices::cuda
