#include "peers/cuda.h"
#include "programs/times_table.h"

#include <memory>

int main() {
    using namespace ingot::bench;  // NOLINT(google-build-using-namespace)
    const auto table = std::make_unique_for_overwrite<float[]>(tableCells);
    cuda::timesTableInto(table.get());
    printTableResult(table.get());
}
