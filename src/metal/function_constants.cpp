#include "metal/data_type.h"
#include "metal/foundation.h"
#include "metal/library.h"

#include <algorithm>
#include <map>
#include <variant>

namespace ingot::metal {

template <>
struct State<MTL::FunctionConstantValues> : Descriptor<MTL::FunctionConstantValues> {
    using Key = std::variant<NS::UInteger, std::string>;
    struct Value {
        abi::Type type;
        std::vector<std::uint8_t> bytes;
        std::uint64_t age;  ///< Of a value by name and one by index, the later counts.
    };

    void add(Key key, const void* value, abi::Type type) {
        if (value == nullptr) fail(ErrorKind::Usage, "the pointer to the value is null");
        const auto* first = static_cast<const std::uint8_t*>(value);
        std::vector<std::uint8_t> bytes(first, first + (std::size_t{type.rows} * sizeOf(type.scalar)));
        values.insert_or_assign(std::move(key), Value{std::move(type), std::move(bytes), added++});
    }

    [[nodiscard]] const Value* find(const abi::FunctionConstant& constant) const {
        const Value* latest = nullptr;
        for (const Key& key : {Key(NS::UInteger{constant.index}), Key(constant.name)}) {
            const auto found = values.find(key);
            if (found != values.end() && (latest == nullptr || found->second.age > latest->age))
                latest = &found->second;
        }
        return latest;
    }

    std::map<Key, Value> values;
    std::uint64_t added = 0;
};

template <>
struct State<MTL::FunctionConstant> : Object {
    explicit State(const abi::FunctionConstant& constant)
        : name(stringRef(constant.name)), index(constant.index), type(dataTypeOf(constant.type)) {}

    Ref<NS::String> name;
    NS::UInteger index;
    MTL::DataType type;
};

namespace {

bool isInteger(abi::ScalarType scalar) { return scalar >= abi::ScalarType::Char && scalar <= abi::ScalarType::ULong; }

// Integers of one width may differ in sign.
bool fits(const abi::Type& given, const abi::Type& declared) {
    return given.rows == declared.rows &&
           (given.scalar == declared.scalar ||
            (isInteger(given.scalar) && isInteger(declared.scalar) && sizeOf(given.scalar) == sizeOf(declared.scalar)));
}

}  // namespace

abi::Specialization specialize(const runtime::Library::Kernel& kernel, const MTL::FunctionConstantValues* values) {
    abi::Specialization specialization{.kernel = kernel.info->name};
    if (values == nullptr) return specialization;
    for (const abi::FunctionConstant& constant : kernel.unit->reflection.constants) {
        const auto* value = stateOf(values)->find(constant);
        if (value == nullptr) continue;
        if (!fits(value->type, constant.type)) {
            fail(ErrorKind::Compile, "the function constant '{}' (index {}) has type {}, but its value has type {}",
                 constant.name, constant.index, constant.type.name, value->type.name);
        }
        (specialization.constants[constant.index] = value->bytes).resize(constant.type.size);
    }
    return specialization;
}

}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

FunctionConstantValues* FunctionConstantValues::alloc() { return make<FunctionConstantValues>(); }
void FunctionConstantValues::reset() { set(this, &State<FunctionConstantValues>::values, {}); }

void FunctionConstantValues::setConstantValue(const void* value, DataType type, NS::UInteger index) {
    call(this, [&](auto& self) { self.add(index, value, scalarOrVector(type)); });
}

void FunctionConstantValues::setConstantValue(const void* value, DataType type, const NS::String* name) {
    call(this, [&](auto& self) { self.add(std::string(textOf(name)), value, scalarOrVector(type)); });
}

void FunctionConstantValues::setConstantValues(const void* values, DataType type, NS::Range range) {
    call(this, [&](auto& self) {
        const ingot::abi::Type each = scalarOrVector(type);
        for (NS::UInteger index = 0; index < range.length; ++index) {
            self.add(range.location + index, static_cast<const char*>(values) + (index * each.size), each);
        }
    });
}

NS::String* FunctionConstant::name() const { return get(this, &State<FunctionConstant>::name); }
NS::UInteger FunctionConstant::index() const { return get(this, &State<FunctionConstant>::index); }
DataType FunctionConstant::type() const { return get(this, &State<FunctionConstant>::type); }

NS::Dictionary* Function::functionConstantsDictionary() const {
    return call(this, [](auto& self) {
        std::vector<const NS::Object*> constants;
        std::vector<const NS::Object*> names;
        for (const auto& declared : self.kernel().unit->reflection.constants) {
            const FunctionConstant* constant = make<FunctionConstant>(declared)->autorelease();
            constants.push_back(constant);
            names.push_back(constant->name());
        }
        return NS::Dictionary::dictionary(constants.data(), names.data(), names.size());
    });
}

}  // namespace MTL
