#include "devices/cuda/gpu_clock.h"

#include "support/clock.h"

#include <algorithm>

namespace ingot::devices::cuda {
namespace {

// Differences come as a `float` of milliseconds, which stays precise to a microsecond for about this long.
constexpr double anchorLife = 2;

}  // namespace

class GpuClock::EventMarker : public runtime::Marker {
public:
    EventMarker(GpuClock& clock, OwnedEvent event, bool timed)
        : clock_(clock), event_(std::move(event)), timed_(timed) {}
    ~EventMarker() override {
        const std::scoped_lock lock(clock_.poolMutex_);
        clock_.idle_[timed_ ? 1 : 0].push_back(std::move(event_));
    }
    EventMarker(const EventMarker&) = delete;
    EventMarker& operator=(const EventMarker&) = delete;

    void wait() override { clock_.context_.callOnQueue(&Driver::eventSynchronize, event_.get()); }
    runtime::Interval since(const Marker& start) override {
        return clock_.measure(static_cast<const EventMarker&>(start).event_.get(), event_.get());
    }

private:
    GpuClock& clock_;
    OwnedEvent event_;
    bool timed_;
};

std::unique_ptr<runtime::Marker> GpuClock::mark(StreamHandle stream, bool timed) {
    OwnedEvent event;
    {
        const std::scoped_lock lock(poolMutex_);
        if (auto& idle = idle_[timed ? 1 : 0]; !idle.empty()) {
            event = std::move(idle.back());
            idle.pop_back();
        }
    }
    if (!event) {
        event = makeEvent(context_, timed);
    }
    context_.callOnQueue(&Driver::eventRecord, event.get(), stream);
    return std::make_unique<EventMarker>(*this, std::move(event), timed);
}

runtime::Interval GpuClock::measure(EventHandle start, EventHandle end) {
    const double now = hostSeconds();
    const std::scoped_lock lock(anchorMutex_);
    if (!anchor_) {
        anchorStream_ = makeStream(context_, true);
        anchor_ = makeEvent(context_, true);
    }
    if (now - anchorTime_ > anchorLife) {
        context_.call("read the clock", &Driver::eventRecord, anchor_.get(), anchorStream_.get());
        context_.call("read the clock", &Driver::eventSynchronize, anchor_.get());
        anchorTime_ = hostSeconds();
    }
    const double endTime = std::min(now, anchorTime_ + secondsBetween(anchor_.get(), end));
    return {.start = endTime - secondsBetween(start, end), .end = endTime};
}

double GpuClock::secondsBetween(EventHandle start, EventHandle end) {
    float milliseconds = 0;
    context_.call("read the clock", &Driver::eventElapsedTime, &milliseconds, start, end);
    return static_cast<double>(milliseconds) / 1000;
}

}  // namespace ingot::devices::cuda
