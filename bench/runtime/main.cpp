// What surrounds a kernel on the CPU: starting up, memory, and the trip through a queue. Every core may be used.
#include "common/process.h"
#include "common/shared_cases.h"
#include "peers/opencl.h"
#include "programs/times_table.h"

#include <cstdlib>

namespace ingot::bench {
namespace {

void startUp() {
    const EmptyCache warmed;
    const auto run = [] { return runProgram({"bench-first-result"}).seconds; };
    const std::vector<Timing> times = compare({[&] {
                                                   const EmptyCache cold;
                                                   return run();
                                               },
                                               run});
    report("CPU: a ten-line kernel, process start to result, cold", duration(times[0].median), "", "",
           {"0.3 s", times[0].median <= 0.3});
    report("CPU: the same, cached", duration(times[1].median), "", "", {"30 ms", times[1].median <= 0.03});
}

void wholeProgram() {
    const std::vector<Timing> times =
        compare({tableProgramTrial({"bench-table-metal"}), tableProgramTrial({"bench-table-plain"}),
                 tableProgramTrial({"bench-table-plain", "--nested"})});
    const std::string what = "CPU: the times table as a whole program, kernels cached";
    reportTimes(what, times[0].median, "plain C++, same expression", times[1].median, 1 / 1.2);
    reportTimes(what, times[0].median, "plain C++, nested loops", times[2].median);
}

void memory() {
    constexpr double table = tableCells * sizeof(float);
    double ingot = 0;
    double plain = 0;
    const EmptyCache cold;
    tableProgramTrial({"bench-table-metal"}, &ingot)();
    tableProgramTrial({"bench-table-plain"}, &plain)();
    report("CPU: that program's peak memory beyond its buffer, cold", megabytes(ingot - table),
           "plain C++, " + megabytes(plain - table), "", {"50 MB", ingot - table <= 50e6});
}

void roundTrip() {
    const Metal metal;
    const OpenCl openCl(OpenCl::Clock::None);
    const Buffer values = metal.buffer(1024 * sizeof(float));
    const Buffer result = metal.buffer(values->length());
    const Problem problem{view<float>(result).data(), view<float>(values).data(), view<float>(values).data()};
    const Trial pocl = openCl.trial("serial_sum", false, problem, values->length(), {{1, 1}, {1, 1}});

    const std::vector<Timing> times =
        compare({metalSumTrial(metal, "serial_sum", 1), metalSumTrial(metal, "parallel_sum", 1024),
                 sumTrial(view<float>(values), problem.out, pocl)});
    const double ingot = times[0].median;
    const double peer = times[2].median;
    report("CPU: encode, commit and wait for a sum of 1024 floats by one thread", duration(ingot),
           openCl.name() + ", " + duration(peer), describeSpeedUp(peer / ingot),
           {"3 us, and 5x faster", ingot <= 3e-6 && peer / ingot >= 5});
    report("CPU: the same by 1024 threads", duration(times[1].median), "", "");
}

void heap() {
    reportHeap("CPU", "malloc and free", [] {
        void* volatile memory = std::malloc(heapBufferBytes);
        std::free(memory);
    });
}

}  // namespace
}  // namespace ingot::bench

int main(int argc, char** argv) {
    using namespace ingot::bench;  // NOLINT(google-build-using-namespace)
    setenv("INGOT_DEVICE", "cpu", 1);
    return runCases(argc, argv,
                    {{"start-up", startUp},
                     {"whole-program", wholeProgram},
                     {"memory", memory},
                     {"round-trip", roundTrip},
                     {"heap", heap},
                     {"million", [] { reportMillionCommandBuffers("CPU"); }}});
}
