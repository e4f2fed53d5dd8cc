#include "metal/call.h"

#include "metal/foundation.h"
#include "support/process.h"
#include "support/serial_worker.h"

#include <cstdio>

namespace ingot::metal {
namespace {

// From `void MTL::Buffer::didModifyRange(NS::Range)`, the part before the bracket.
std::string_view nameOf(const std::source_location& method) {
    std::string_view name = method.function_name();
    name = name.substr(0, name.find('('));
    return name.substr(name.find_last_of(" *") + 1);
}

ErrorKind kindOf(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception)) return error->kind();
    return dynamic_cast<const std::bad_alloc*>(&exception) != nullptr ? ErrorKind::OutOfMemory : ErrorKind::Internal;
}

// A worker of its own, so that compiling never delays an event's listeners.
struct BackgroundWorker : SerialWorker {};

}  // namespace

void reportFailure(Object& object, const std::exception& exception, const ErrorOutput& output,
                   const std::source_location& method) {
    const ErrorKind kind = kindOf(exception);
    if (output.destination != nullptr) {
        *output.destination = newError(output.domain, output.codeOf(kind), exception.what())->autorelease();
        return;
    }
    const std::string_view label = object.labelText();
    const Error error(kind,
                      fmt::format("{}{}:{}{}", nameOf(method), label.empty() ? "" : fmt::format(" on '{}'", label),
                                  kind == ErrorKind::Compile ? '\n' : ' ', exception.what()));
    object.report(error);
}

void printError(std::string_view message) { std::fputs(fmt::format("ingot: error: {}\n", message).c_str(), stderr); }

void runLater(std::function<void()> task) {
    perProcess<BackgroundWorker>().post([task = std::move(task)] {
        const auto pool = openPool();
        task();
    });
}

}  // namespace ingot::metal
