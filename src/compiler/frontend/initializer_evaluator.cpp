#include "compiler/frontend/initializer_evaluator.h"

#include "compiler/frontend/address_spaces.h"
#include "compiler/frontend/entry_point.h"
#include "support/error.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace ingot::frontend {
namespace {

using llvm::Constant;

constexpr std::uint64_t maxSteps = 2'000'000;
constexpr std::size_t maxCallDepth = 256;

struct Element {
    llvm::Type* type;
    std::uint64_t offset;
};

/// Empty for a scalar.
std::vector<Element> elementsOf(llvm::Type* type, const llvm::DataLayout& layout) {
    std::vector<Element> elements;
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
        for (unsigned i = 0; i < record->getNumElements(); ++i) {
            elements.push_back({record->getElementType(i), layout.getStructLayout(record)->getElementOffset(i)});
        }
    } else if (type->isArrayTy() || type->isVectorTy()) {
        llvm::Type* element = type->getContainedType(0);
        const std::uint64_t count =
            type->isArrayTy() ? type->getArrayNumElements() : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
        for (std::uint64_t i = 0; i < count; ++i) {
            elements.push_back({element, i * layout.getTypeAllocSize(element)});
        }
    }
    return elements;
}

bool isComposite(const llvm::Type* type) {
    return type->isAggregateType() || type->isVectorTy();
}

}  // namespace

InitializerEvaluator::InitializerEvaluator(llvm::Module& module) : module_(module), layout_(module.getDataLayout()) {}

InitializerEvaluator::~InitializerEvaluator() = default;

void InitializerEvaluator::set(llvm::GlobalVariable& variable, llvm::ArrayRef<std::uint8_t> bytes) {
    variable.setInitializer(Constant::getNullValue(variable.getValueType()));
    Memory& memory = memoryOf(variable);
    llvm::copy(bytes.take_front(memory.bytes.size()), memory.bytes.begin());
    memory.changed = true;
}

void InitializerEvaluator::runInitializers() {
    llvm::NamedMDNode* ordered = module_.getOrInsertNamedMetadata(initializerMetadata);
    for (const llvm::MDNode* function : ordered->operands()) {
        call(*llvm::mdconst::extract<llvm::Function>(function->getOperand(0)), {});
    }
    ordered->eraseFromParent();
    for (llvm::GlobalVariable& variable : module_.globals()) {
        initializeOnce(variable);
    }
}

void InitializerEvaluator::initializeOnce(llvm::GlobalVariable& variable) {
    if (const llvm::MDNode* function = variable.getMetadata(initializerMetadata)) {
        variable.setMetadata(initializerMetadata, nullptr);
        call(*llvm::mdconst::extract<llvm::Function>(function->getOperand(0)), {});
    }
}

void InitializerEvaluator::commit() {
    for (llvm::GlobalVariable* local : locals_) {
        memoryOf(*local).changed = false;
    }
    for (auto& [variable, memory] : memories_) {
        if (memory->changed) {
            variable->setInitializer(load({memory.get(), 0}, variable->getValueType()));
        }
    }
}

Constant* InitializerEvaluator::call(llvm::Function& function, llvm::ArrayRef<Constant*> arguments) {
    if (callStack_.size() == maxCallDepth) {
        refuse(fmt::format("its calls nest deeper than {}", maxCallDepth));
    }
    Frame frame;
    for (const auto [parameter, argument] : llvm::zip(function.args(), arguments)) {
        frame[&parameter] = argument;
        if (parameter.hasByValAttr()) {
            const std::uint64_t size = layout_.getTypeAllocSize(parameter.getParamByValType());
            frame[&parameter] = allocate(parameter.getParamByValType());
            copy(locate(frame[&parameter], size), locate(argument, size), size);
        }
    }
    const auto valueOf = [&](llvm::Value* value) {
        auto* constant = llvm::dyn_cast<Constant>(value);
        return constant != nullptr ? constant : frame.lookup(value);
    };
    callStack_.push_back(nullptr);
    const llvm::BasicBlock* previous = nullptr;
    for (llvm::Instruction* next = &function.getEntryBlock().front();;) {
        llvm::Instruction& instruction = *std::exchange(next, next->getNextNode());
        callStack_.back() = &instruction;
        if (++steps_ > maxSteps) {
            refuse(fmt::format("it takes more than {} steps", maxSteps));
        }
        // Clang's own phis never read one another, so they can be taken one at a time.
        if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
            frame[phi] = valueOf(phi->getIncomingValueForBlock(previous));
            continue;
        }
        const llvm::SmallVector<Constant*, 4> operands(llvm::map_range(instruction.operand_values(), valueOf));
        if (llvm::isa<llvm::ReturnInst>(instruction)) {
            callStack_.pop_back();
            return operands.empty() ? nullptr : operands.front();
        }
        if (!instruction.isTerminator()) {
            Constant* result = execute(instruction, operands);
            frame[&instruction] = result;
            continue;
        }
        const auto* choice = operands.empty() ? nullptr : llvm::dyn_cast_or_null<llvm::ConstantInt>(operands.front());
        auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
        if (choice == nullptr && (branch == nullptr || branch->isConditional())) {
            refuse("it depends on a value that is not known");
        }
        previous = instruction.getParent();
        next = branch != nullptr
                   ? &branch->getSuccessor(choice != nullptr && choice->isZero() ? 1 : 0)->front()
                   : &llvm::cast<llvm::SwitchInst>(instruction).findCaseValue(choice)->getCaseSuccessor()->front();
    }
}

Constant* InitializerEvaluator::execute(llvm::Instruction& instruction, llvm::ArrayRef<Constant*> operands) {
    llvm::Type* type = instruction.getType();
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        return allocate(slot->getAllocatedType());
    }
    if (llvm::isa<llvm::LoadInst>(instruction)) {
        return load(locate(operands[0], layout_.getTypeStoreSize(type)), type);
    }
    if (llvm::isa<llvm::StoreInst>(instruction)) {
        store(locate(operands[1], layout_.getTypeStoreSize(operands[0]->getType())), operands[0]);
        return nullptr;
    }
    if (auto* site = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        return executeCall(*site, operands.drop_back());
    }
    Constant* result = llvm::ConstantFoldInstOperands(&instruction, operands, layout_);
    if (result == nullptr) {
        refuse(fmt::format("its '{}' has no constant result", instruction.getOpcodeName()));
    }
    // Division by zero has an unspecified value.
    return llvm::isa<llvm::PoisonValue>(result) ? Constant::getNullValue(type) : result;
}

Constant* InitializerEvaluator::executeCall(llvm::CallBase& site, llvm::ArrayRef<Constant*> operands) {
    llvm::Function* callee = site.getCalledFunction();
    if (callee == nullptr) {
        refuse("it calls through a pointer");
    }
    if (!callee->isDeclaration()) {
        return call(*callee, operands);
    }
    if (llvm::isa<llvm::MemIntrinsic>(site) && llvm::isa<llvm::ConstantInt>(operands[2])) {
        const std::uint64_t size = operands[2]->getUniqueInteger().getZExtValue();
        const Place to = locate(operands[0], size);
        if (llvm::isa<llvm::MemSetInst>(site)) {
            clear(to, size);
            std::fill_n(to.memory->bytes.begin() + to.offset, size, operands[1]->getUniqueInteger().getZExtValue());
        } else {
            copy(to, locate(operands[1], size), size);
        }
        return nullptr;
    }
    // A constant has one value on every device.
    if (callee->getName() == "__ingot_has_approximations") {
        return Constant::getNullValue(site.getType());
    }
    Constant* result =
        llvm::canConstantFoldCallTo(&site, callee) ? llvm::ConstantFoldCall(&site, callee, operands) : nullptr;
    // LLVM declines to fold a result that is not finite.
    if (result == nullptr && site.getIntrinsicID() == llvm::Intrinsic::sqrt &&
        llvm::isa<llvm::ConstantFP>(operands[0])) {
        const llvm::APFloat& value = llvm::cast<llvm::ConstantFP>(operands[0])->getValueAPF();
        return value.isNegative() ? llvm::ConstantFP::getQNaN(site.getType()) : operands[0];
    }
    if (result == nullptr) {
        refuse("it calls a function that only a running thread can");
    }
    return result;
}

// A local is a global for as long as this runs, which lets LLVM fold the arithmetic on its address.
Constant* InitializerEvaluator::allocate(llvm::Type* type) {
    return locals_.emplace_back(new llvm::GlobalVariable(module_, type, false, llvm::GlobalValue::PrivateLinkage,
                                                         Constant::getNullValue(type)));
}

InitializerEvaluator::Memory& InitializerEvaluator::memoryOf(llvm::GlobalVariable& variable) {
    std::unique_ptr<Memory>& entry = memories_[&variable];
    if (!entry) {
        entry = std::make_unique<Memory>();
        entry->bytes.resize(layout_.getTypeAllocSize(variable.getValueType()));
        steps_ += entry->bytes.size() / 64;
        store({entry.get(), 0}, variable.getInitializer());
        entry->changed = false;
    }
    return *entry;
}

InitializerEvaluator::Place InitializerEvaluator::locate(Constant* pointer, std::uint64_t size) {
    llvm::APInt offset(layout_.getIndexTypeSizeInBits(pointer->getType()), 0);
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(
        pointer->stripAndAccumulateConstantOffsets(layout_, offset, /*AllowNonInbounds=*/true));
    if (variable == nullptr || variable->isDeclaration() || variable->getAddressSpace() == threadgroupSpaceNumber) {
        refuse("it uses memory that exists only while a kernel runs");
    }
    initializeOnce(*variable);
    Memory& memory = memoryOf(*variable);
    if (size > memory.bytes.size() || offset.ugt(memory.bytes.size() - size)) {
        refuse("it goes outside an array");
    }
    return {&memory, offset.getZExtValue()};
}

Constant* InitializerEvaluator::load(Place place, llvm::Type* type) {
    if (isComposite(type)) {
        std::vector<Constant*> values;
        for (const Element& element : elementsOf(type, layout_)) {
            values.push_back(load({place.memory, place.offset + element.offset}, element.type));
        }
        if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
            return llvm::ConstantStruct::get(record, values);
        }
        auto* array = llvm::dyn_cast<llvm::ArrayType>(type);
        return array != nullptr ? llvm::ConstantArray::get(array, values) : llvm::ConstantVector::get(values);
    }
    if (const auto found = place.memory->pointers.find(place.offset); found != place.memory->pointers.end()) {
        return llvm::ConstantExpr::getPointerCast(found->second, type);
    }
    const unsigned size = layout_.getTypeStoreSize(type);
    llvm::APInt bits(size * 8, 0);
    llvm::LoadIntFromMemory(bits, &place.memory->bytes[place.offset], size);
    Constant* integer = llvm::ConstantInt::get(type->getContext(), bits.trunc(layout_.getTypeSizeInBits(type)));
    return type->isPointerTy() ? llvm::ConstantExpr::getIntToPtr(integer, type)
                               : llvm::ConstantExpr::getBitCast(integer, type);
}

void InitializerEvaluator::store(Place place, Constant* value) {
    const std::uint64_t size = layout_.getTypeStoreSize(value->getType());
    clear(place, size);
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value)) {
        return;
    }
    std::uint8_t* bytes = &place.memory->bytes[place.offset];
    if (isComposite(value->getType())) {
        for (const auto [i, element] : llvm::enumerate(elementsOf(value->getType(), layout_))) {
            store({place.memory, place.offset + element.offset}, value->getAggregateElement(i));
        }
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
        llvm::StoreIntToMemory(integer->getValue(), bytes, size);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) {
        llvm::StoreIntToMemory(real->getValueAPF().bitcastToAPInt(), bytes, size);
    } else if (value->getType()->isPointerTy()) {
        place.memory->pointers[place.offset] = value;
    } else {
        refuse("it computes with an address");
    }
}

void InitializerEvaluator::clear(Place place, std::uint64_t size) {
    auto& pointers = place.memory->pointers;
    pointers.erase(pointers.lower_bound(place.offset), pointers.lower_bound(place.offset + size));
    std::fill_n(place.memory->bytes.begin() + place.offset, size, 0);
    place.memory->changed = true;
}

void InitializerEvaluator::copy(Place to, Place from, std::uint64_t size) {
    const auto start = from.memory->bytes.begin() + from.offset;
    const std::vector bytes(start, start + size);
    const std::map pointers(from.memory->pointers.lower_bound(from.offset),
                            from.memory->pointers.lower_bound(from.offset + size));
    clear(to, size);
    llvm::copy(bytes, to.memory->bytes.begin() + to.offset);
    for (const auto& [offset, pointer] : pointers) {
        to.memory->pointers[offset - from.offset + to.offset] = pointer;
    }
}

void InitializerEvaluator::refuse(const std::string& reason) const {
    std::string place;
    for (const llvm::Instruction* instruction : callStack_) {
        const llvm::DILocation* line = instruction != nullptr ? instruction->getDebugLoc().get() : nullptr;
        if (place.empty() && line != nullptr && line->getLine() != 0) {
            place = fmt::format("{}:{}:{}: ", line->getFilename().str(), line->getLine(), line->getColumn());
        }
    }
    fail(ErrorKind::Compile, "{}error: the initializer of a program-scope variable is not constant: {}", place, reason);
}

}  // namespace ingot::frontend
