// NS::Array, NS::Dictionary and their enumerators.
#include "metal/call.h"
#include "metal/foundation.h"

#include <algorithm>

namespace ingot::metal {
namespace {

Objects holdAll(const NS::Object* const* objects, NS::UInteger count) {
    Objects held;
    std::ranges::transform(std::span(objects, count), std::back_inserter(held), hold<NS::Object>);
    return held;
}

std::string_view descriptionOf(const Ref<NS::Object>& object) { return textOf(object->description()); }

}  // namespace

template <>
struct State<NS::Array> : Object {
    [[nodiscard]] std::string describe() const override {
        const auto pool = openPool();
        std::string text;
        for (const auto& object : objects) text += fmt::format("{}{}", text.empty() ? "" : ", ", descriptionOf(object));
        return "(" + text + ")";
    }

    Objects objects;
};

// Dictionaries hold a few macros or constants, so a list serves.
template <>
struct State<NS::Dictionary> : Object {
    [[nodiscard]] std::size_t find(const NS::Object* key) const {
        return std::ranges::find_if(keys, [&](const auto& each) { return each->isEqual(key); }) - keys.begin();
    }

    [[nodiscard]] std::string describe() const override {
        const auto pool = openPool();
        std::string text;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            text += fmt::format("{} = {}; ", descriptionOf(keys[index]), descriptionOf(values[index]));
        }
        return "{ " + text + "}";
    }

    Objects keys;
    Objects values;
};

template <>
struct State<NS::FastEnumeration> : Object {
    State(const NS::Object* collection, const Objects& objects) : owner(hold(collection)), rest(objects) {}

    Ref<NS::Object> owner;
    std::span<const Ref<NS::Object>> rest;
};

namespace {

NS::Enumerator<NS::Object>* enumerate(const NS::Object* collection, const Objects& objects) {
    return static_cast<NS::Enumerator<NS::Object>*>(make<NS::FastEnumeration>(collection, objects)->autorelease());
}

}  // namespace

NS::Array* newArray(Objects objects) {
    NS::Array* array = NS::Array::alloc();
    stateOf(array)->objects = std::move(objects);
    return array;
}

std::span<const Ref<NS::Object>> objectsOf(const NS::Array* array) {
    if (array == nullptr) return {};
    return stateOf(array)->objects;
}

void checkRange(NS::Range range, NS::UInteger count, std::string_view what) {
    if (range.location <= count && range.length <= count - range.location) return;
    if (range.length == 1) fail(ErrorKind::Usage, "index {} is past the end of its {} {}", range.location, count, what);
    fail(ErrorKind::Usage, "the {} from index {} pass the end of its {} {}", range.length, range.location, count, what);
}

}  // namespace ingot::metal

using namespace ingot::metal;

namespace NS {

Array* Array::alloc() { return make<Array>(); }

Array* Array::init(const Object* const* objects, UInteger count) {
    call(this, [&](auto& self) { self.objects = holdAll(objects, count); });
    return this;
}

UInteger Array::count() const { return objectsOf(this).size(); }

Object* Array::objectAt(UInteger index) const {
    return call(this, [&](auto& self) {
        checkRange({index, 1}, self.objects.size(), "objects");
        return self.objects[index].get();
    });
}

Enumerator<Object>* Array::objectEnumerator() const {
    return call(this, [&](auto& self) { return enumerate(this, self.objects); });
}

Dictionary* Dictionary::alloc() { return make<Dictionary>(); }

Dictionary* Dictionary::init(const Object* const* objects, const Object* const* keys, UInteger count) {
    call(this, [&](auto& self) {
        for (UInteger index = 0; index < count; ++index) {
            if (self.find(keys[index]) < self.keys.size()) continue;
            self.keys.push_back(hold(keys[index]));
            self.values.push_back(hold(objects[index]));
        }
    });
    return this;
}

UInteger Dictionary::count() const {
    return call(this, [](auto& self) { return self.keys.size(); });
}

Object* Dictionary::objectFor(const Object* key) const {
    return call(this, [&](auto& self) {
        const std::size_t index = self.find(key);
        return index < self.values.size() ? self.values[index].get() : nullptr;
    });
}

Enumerator<Object>* Dictionary::keys() const {
    return call(this, [&](auto& self) { return enumerate(this, self.keys); });
}

Object* FastEnumeration::next() {
    return call(this, [](auto& self) -> Object* {
        if (self.rest.empty()) return nullptr;
        return std::exchange(self.rest, self.rest.subspan(1)).front().get();
    });
}

Array* FastEnumeration::allObjects() {
    return call(this, [](auto& self) {
        const auto rest = std::exchange(self.rest, {});
        return newArray({rest.begin(), rest.end()})->autorelease();
    });
}

}  // namespace NS
