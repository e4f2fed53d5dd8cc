#include "support/error.h"

namespace ingot {

void failInternally(const std::string& what) {
    fail(ErrorKind::Internal, "{}\nThis is a bug in Ingot. Please report it, with the kernel's source.", what);
}

}  // namespace ingot
