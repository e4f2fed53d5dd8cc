#pragma once

#include "MTLTypes.hpp"

namespace MTL {

enum BinaryArchiveError : NS::UInteger {
    BinaryArchiveErrorNone = 0,
    BinaryArchiveErrorInvalidFile = 1,
    BinaryArchiveErrorUnexpectedElement = 2,
    BinaryArchiveErrorCompilationFailure = 3,
    BinaryArchiveErrorInternalError = 4,
};
extern const NS::ErrorDomain BinaryArchiveDomain;

class BinaryArchiveDescriptor : public NS::Copying<BinaryArchiveDescriptor> {
public:
    static BinaryArchiveDescriptor* alloc();
    BinaryArchiveDescriptor* init() { return this; }

    /// The file to load, or null for an empty archive.
    NS::URL* url() const;
    void setUrl(const NS::URL* url);
};

/// Finished code for pipelines. A program that finds all of its pipelines in one needs no compiler.
class BinaryArchive : public NS::Referencing<BinaryArchive> {
public:
    Device* device() const;
    NS::String* label() const;
    void setLabel(const NS::String* label);

    bool addComputePipelineFunctions(const ComputePipelineDescriptor* descriptor, NS::Error** error);
    bool serializeToURL(const NS::URL* url, NS::Error** error);

    bool addRenderPipelineFunctions(...) INGOT_NO_RENDERING;
};

}  // namespace MTL
