// Fills a times table with one thread in each threadgroup. That leaves 31 of every 32 lanes idle if it is taken at its
// word, so Ingot packs the threadgroups together.
#include "../example.h"

namespace {

void tabulate(const example::Context& context) {
    const std::uint32_t rows = context.isSlow() ? 30 : 30'000;
    const std::uint32_t columns = 4000;
    const std::size_t cells = std::size_t{rows} * columns;
    MTL::Buffer* tableBuffer = context.buffer<float>(cells);

    MTL::ComputePipelineState* pipeline = context.pipeline("times_table");
    const double seconds = example::bestOfThree([&] {
        return context.run([&](MTL::ComputeCommandEncoder* encoder) {
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(tableBuffer, 0, 0);
            encoder->setBytes(&columns, sizeof columns, 1);
            encoder->dispatchThreadgroups(MTL::Size(cells, 1, 1), MTL::Size(1, 1, 1));
        });
    });

    auto* table = example::contents<float>(tableBuffer);
    const auto forEachCell = [&](auto visit) {
        for (std::uint32_t row = 0; row < rows; ++row) {
            float* cell = table + (std::size_t{row} * columns);
            for (std::uint32_t column = 0; column < columns; ++column)
                visit(cell[column], static_cast<float>(row * column));
        }
    };
    std::size_t wrong = 0;
    forEachCell([&](float cell, float expected) { wrong += cell == expected ? 0 : 1; });
    example::check(wrong == 0, std::to_string(wrong) + " cells are wrong");

    const double plainSeconds = example::bestOfThree(
        [&] { return example::secondsOf([&] { forEachCell([](float& cell, float product) { cell = product; }); }); });
    context.reportSpeedUp(std::to_string(rows) + " x " + std::to_string(columns), seconds, plainSeconds);
}

}  // namespace

int main() {
    return example::onEachDevice("Times table, one thread per threadgroup", tabulate);
}
