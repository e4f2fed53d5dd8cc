#include "metal/call.h"
#include "metal/device.h"
#include "metal/foundation.h"
#include "metal/pipeline.h"
#include "support/file.h"

namespace ingot::metal {

template <>
struct State<MTL::BinaryArchiveDescriptor> : Descriptor<MTL::BinaryArchiveDescriptor> {
    Ref<NS::URL> url;
};

namespace {

template <MTL::BinaryArchiveError code>
ErrorOutput archiveError(NS::Error** destination) {
    return {destination, MTL::BinaryArchiveDomain, [](ErrorKind kind) -> NS::Integer {
                return kind == ErrorKind::Internal ? MTL::BinaryArchiveErrorInternalError : code;
            }};
}

}  // namespace
}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

const NS::ErrorDomain BinaryArchiveDomain = NS::MakeConstantString("MTLBinaryArchiveDomain");

BinaryArchiveDescriptor* BinaryArchiveDescriptor::alloc() { return make<BinaryArchiveDescriptor>(); }
NS::URL* BinaryArchiveDescriptor::url() const { return get(this, &State<BinaryArchiveDescriptor>::url); }
void BinaryArchiveDescriptor::setUrl(const NS::URL* url) { set(this, &State<BinaryArchiveDescriptor>::url, hold(url)); }

BinaryArchive* Device::newBinaryArchive(const BinaryArchiveDescriptor* descriptor, NS::Error** error) {
    return call(this, archiveError<BinaryArchiveErrorInvalidFile>(error), [&](auto&) {
        using ingot::runtime::Archive;
        const NS::URL* url = descriptor->url();
        return make<BinaryArchive>(this, url == nullptr ? std::make_shared<Archive>() : Archive::load(pathOf(url)));
    });
}

Device* BinaryArchive::device() const { return get(this, &DeviceObject::device); }
NS::String* BinaryArchive::label() const { return get(this, &DeviceObject::label); }
void BinaryArchive::setLabel(const NS::String* label) { set(this, &DeviceObject::label, hold(label)); }

bool BinaryArchive::addComputePipelineFunctions(const ComputePipelineDescriptor* descriptor, NS::Error** error) {
    return call(this, archiveError<BinaryArchiveErrorCompilationFailure>(error), [&](auto& self) {
        self.archive->add(*createPipeline(self.device, descriptor, PipelineOptionNone));
        return true;
    });
}

bool BinaryArchive::serializeToURL(const NS::URL* url, NS::Error** error) {
    return call(this, archiveError<BinaryArchiveErrorInvalidFile>(error), [&](auto& self) {
        ingot::writeFileAtomically(pathOf(url), self.archive->serialize());
        return true;
    });
}

}  // namespace MTL
