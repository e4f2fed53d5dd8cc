#include "peers/plain.h"
#include "programs/times_table.h"

#include <memory>

int main(int argc, char** argv) {
    using namespace ingot::bench;  // NOLINT(google-build-using-namespace)
    const auto table = std::make_unique_for_overwrite<float[]>(tableCells);
    const bool nested = argc > 1 && std::string(argv[1]) == "--nested";
    (nested ? plain::nestedTimesTable : plain::timesTable)({.out = table.get(), .n = tableCells, .k = tableColumns});
    printTableResult(table.get());
}
