// Run by the build, from the folder that holds `ingot-compiler`.
#include "compiler/frontend/frontend.h"
#include "support/error.h"

#include <cstdio>

int main() {
    try {
        ingot::frontend::precompileStandardLibrary();
        return 0;
    } catch (const ingot::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
