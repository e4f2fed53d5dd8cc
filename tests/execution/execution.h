// The suite that every device must pass. Its expected values come from Metal's specification, never from a device.
#pragma once

#include "harness/harness.h"

#include <gmock/gmock.h>

#include <functional>

namespace ingot::test {

/// MSL that is defined at namespace scope, so that the PTX test can find all of it.
class Source {
public:
    explicit Source(std::string text) : text_(std::move(text)) { all().push_back(this); }
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    static std::vector<const Source*>& all() {
        static std::vector<const Source*> sources;
        return sources;
    }

    [[nodiscard]] LibraryHandle library() const { return compile(text_); }

private:
    std::string text_;
};

using Words = std::vector<std::uint32_t>;

/// What an output holds where no thread has written.
constexpr std::uint32_t untouched = 0xdeadbeef;

Words tabulate(std::uint32_t count, const std::function<std::uint32_t(std::uint32_t)>& element);

/// The sum of `i` over the threads of `thread`'s SIMD-group for which `takesPart(i)` holds, in one threadgroup of
/// `count`.
std::uint32_t sumOfLanes(std::uint32_t thread, std::uint32_t count,
                         const std::function<bool(std::uint32_t)>& takesPart);

class Execution : public DeviceTest {
protected:
    [[nodiscard]] PipelineHandle kernel(const Source& source) const;

    /// Runs a kernel whose first parameter is its output, and expects it to write those words and no others.
    void expectOutput(const PipelineHandle& pipeline, const runtime::Geometry& geometry, Words expected,
                      std::vector<Argument> inputs = {}) const;
    void expectOutput(const Source& source, const runtime::Geometry& geometry, Words expected,
                      std::vector<Argument> inputs = {}) const;
};

}  // namespace ingot::test
