#pragma once

#include "NSObject.hpp"

namespace NS {

/// The address of a file.
class URL : public Copying<URL> {
public:
    static URL* fileURLWithPath(const String* path) { return alloc()->initFileURLWithPath(path)->autorelease(); }

    static URL* alloc();
    URL* init() { return this; }
    /// From `file:///...`, with its percent escapes, or from a plain path.
    URL* init(const String* address);
    URL* initFileURLWithPath(const String* path);

    const char* fileSystemRepresentation() const;
};

}  // namespace NS
