#include "devices/cuda/context.h"

#include "support/error.h"
#include "support/pages.h"

#include <array>

namespace ingot::devices::cuda {
namespace {

bool isFault(Result result) {
    return result == Result::IllegalAddress || result == Result::LaunchTimeout ||
           (result >= Result::FirstOtherFault && result <= Result::LastOtherFault);
}

}  // namespace

void Context::raise(Result result, std::string_view purpose) {
    if (isFault(result)) {
        fail(ErrorKind::Usage,
             "cannot {}: a kernel has faulted on the GPU, which this process can now no longer use: {}; mend that "
             "kernel, with the cpu device's help, and start the program again",
             purpose, describe(driver(), result));
    }
    fail(result == Result::OutOfMemory ? ErrorKind::OutOfMemory : ErrorKind::Internal, "cannot {} on the GPU: {}",
         purpose, describe(driver(), result));
}

void Context::raiseFromKernel(Result result) {
    if (!isFault(result) || faultReported_.exchange(true)) {
        raise(result, "run the command buffer");
    }
    fail(ErrorKind::Fault,
         "faulted: {}; check its indices and the buffers' lengths. This process can no longer use the GPU",
         describe(driver(), result));
}

// The primary context is the one that other CUDA libraries use too. Releasing it would only slow the exit.
ContextHandle Context::handle() {
    ContextHandle handle = handle_.load(std::memory_order_acquire);
    if (handle == nullptr) {
        if (const Result result = driver().devicePrimaryCtxRetain(&handle, device_); result != Result::Success) {
            raise(result, "start CUDA");
        }
        handle_ = handle;
    }
    return handle;
}

OwnedStream makeStream(Context& context, bool urgent) {
    int least = 0;
    int greatest = 0;
    context.call("make a stream", &Driver::ctxGetStreamPriorityRange, &least, &greatest);
    StreamHandle stream = nullptr;
    context.call("make a stream", &Driver::streamCreateWithPriority, &stream, streamNonBlocking,
                 urgent ? greatest : least);
    return {stream, {&context}};
}

OwnedEvent makeEvent(Context& context, bool timed) {
    EventHandle event = nullptr;
    context.call("make an event", &Driver::eventCreate, &event, timed ? 0 : eventUntimed);
    return {event, {&context}};
}

Kernel::Kernel(Context& context, const std::string& ptx, const char* entry) {
    std::array<char, 2048> log{};
    std::array options{jitErrorLog, jitErrorLogBytes};
    std::array<void*, 2> values{log.data(), pointerTo(log.size() - 1)};
    ModuleHandle loaded = nullptr;
    const Result result = context.attempt(&Driver::moduleLoadDataEx, &loaded, ptx.c_str(),
                                          static_cast<unsigned>(options.size()), options.data(), values.data());
    if (result != Result::Success) {
        context.raise(result, log[0] == '\0' ? "load a kernel" : fmt::format("load a kernel ({})", log.data()));
    }
    module = {loaded, {&context}};
    context.call("load a kernel", &Driver::moduleGetFunction, &function, loaded, entry);
}

}  // namespace ingot::devices::cuda
