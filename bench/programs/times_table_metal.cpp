#include "common/metal.h"
#include "common/shared_cases.h"
#include "programs/times_table.h"

int main() {
    using namespace ingot::bench;  // NOLINT(google-build-using-namespace)
    const Metal metal;
    const Buffer table = metal.buffer(tableCells * sizeof(float));
    timesTableTrial(metal, table)();
    printTableResult(view<float>(table).data());
}
