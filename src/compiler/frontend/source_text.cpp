#include "compiler/frontend/frontend.h"
#include "compiler/frontend/source_files.h"

namespace ingot::frontend {

std::string sourceText(const abi::Unit& unit, const std::string& path) {
    const auto files = SourceFiles::restore(unit.preprocessed);
    const auto text = files->getBufferForFile(path);
    return text ? (*text)->getBuffer().str() : std::string();
}

}  // namespace ingot::frontend
